# Android's old qtools: one small main for each, and the code that only they use. Start with
# program.h.
# May include: base model arch symbols inference import formats transform android testrun load aggregate views render cli

noinst_LTLIBRARIES += libclassic.la
libclassic_la_SOURCES = \
	src/classic/android_tree.c \
	src/classic/android_tree.h \
	src/classic/block_costs.c \
	src/classic/block_costs.h \
	src/classic/block_names.c \
	src/classic/block_names.h \
	src/classic/consistency.c \
	src/classic/consistency.h \
	src/classic/disjoint_blocks.c \
	src/classic/disjoint_blocks.h \
	src/classic/header_counts.c \
	src/classic/header_counts.h \
	src/classic/listing.c \
	src/classic/listing.h \
	src/classic/nearest_symbol.c \
	src/classic/nearest_symbol.h \
	src/classic/output_line.h \
	src/classic/profile_selection.c \
	src/classic/profile_selection.h \
	src/classic/program.c \
	src/classic/program.h \
	src/classic/recorded_blocks.c \
	src/classic/recorded_blocks.h \
	src/classic/selection.c \
	src/classic/selection.h \
	src/classic/symbol_setup.c \
	src/classic/symbol_setup.h \
	src/classic/trace_walk.h
CLASSIC_LIBS = libclassic.la libcli.la libreport.la libcore.la

bin_PROGRAMS += bb2sym
bb2sym_SOURCES = src/classic/bb2sym.c
bb2sym_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += bb_dump
bb_dump_SOURCES = src/classic/bb_dump.c
bb_dump_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += bbprof
bbprof_SOURCES = src/classic/bbprof.c
bbprof_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += check_trace
check_trace_SOURCES = src/classic/check_trace.c
check_trace_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += exc_dump
exc_dump_SOURCES = src/classic/exc_dump.c
exc_dump_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += post_trace
post_trace_SOURCES = src/classic/post_trace.c
post_trace_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += profile_pid
profile_pid_SOURCES = src/classic/profile_pid.c
profile_pid_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += profile_trace
profile_trace_SOURCES = src/classic/profile_trace.c
profile_trace_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += q2dm
q2dm_SOURCES = src/classic/q2dm.c
q2dm_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += read_pid
read_pid_SOURCES = src/classic/read_pid.c
read_pid_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += read_trace
read_trace_SOURCES = src/classic/read_trace.c
read_trace_LDADD = $(CLASSIC_LIBS)

bin_PROGRAMS += tracedmdump
tracedmdump_SOURCES = src/classic/tracedmdump.c
tracedmdump_LDADD = $(CLASSIC_LIBS)
