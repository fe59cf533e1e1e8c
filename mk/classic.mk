# The classic programs.
libcore_la_SOURCES += formats/qtrace/classic/audit.c
libcore_la_SOURCES += formats/qtrace/classic/block_costs.c
libcore_la_SOURCES += formats/qtrace/classic/landmarks.c
libcore_la_SOURCES += formats/qtrace/classic/method_stacks.c
libcore_la_SOURCES += formats/qtrace/classic/namer.c
libcore_la_SOURCES += formats/qtrace/classic/pieces.c
libcore_la_SOURCES += formats/qtrace/classic/selection.c
libcore_la_SOURCES += formats/qtrace/classic/totals.c

noinst_LTLIBRARIES += libclassic.la
libclassic_la_SOURCES = src/classic/listing.c src/classic/naming.c src/classic/program.c
CLASSIC_LIBS = libclassic.la $(PROGRAM_LIBS)

bin_PROGRAMS += bb2sym bb_dump bbprof check_trace exc_dump post_trace profile_pid \
	profile_trace read_pid read_trace
bb2sym_SOURCES = src/classic/bb2sym.c
bb2sym_LDADD = $(CLASSIC_LIBS)
bb_dump_SOURCES = src/classic/bb_dump.c
bb_dump_LDADD = $(CLASSIC_LIBS)
bbprof_SOURCES = src/classic/bbprof.c
bbprof_LDADD = $(CLASSIC_LIBS)
check_trace_SOURCES = src/classic/check_trace.c
check_trace_LDADD = $(CLASSIC_LIBS)
exc_dump_SOURCES = src/classic/exc_dump.c
exc_dump_LDADD = $(CLASSIC_LIBS)
post_trace_SOURCES = src/classic/post_trace.c
post_trace_LDADD = $(CLASSIC_LIBS)
profile_pid_SOURCES = src/classic/profile_pid.c
profile_pid_LDADD = $(CLASSIC_LIBS)
profile_trace_SOURCES = src/classic/profile_trace.c
profile_trace_LDADD = $(CLASSIC_LIBS)
read_pid_SOURCES = src/classic/read_pid.c
read_pid_LDADD = $(CLASSIC_LIBS)
read_trace_SOURCES = src/classic/read_trace.c
read_trace_LDADD = $(CLASSIC_LIBS)

CLI_TESTS += tests/cli/classic.bats tests/cli/classic-damage.bats
UNIT_TESTS += tests/unit/slot_times
MANUAL += man/bb2sym.1 man/bb_dump.1 man/bbprof.1 man/check_trace.1 man/exc_dump.1 \
	man/post_trace.1 man/profile_pid.1 man/profile_trace.1 man/read_pid.1 man/read_trace.1 \
	man/tracemill-qtools.7
