# The program tracemill: one file for each subcommand, and what they share. Start with command.h.
# May include: base model arch symbols import formats transform android testrun load aggregate views compare render record

# What tracemill shares with the classic programs.
noinst_LTLIBRARIES += libcli.la
libcli_la_SOURCES = \
	src/cli/command.c \
	src/cli/command.h \
	src/cli/first_screen.c \
	src/cli/options.c \
	src/cli/options.h \
	src/cli/output_defaults.c \
	src/cli/output_defaults.h \
	src/cli/quoting.c \
	src/cli/quoting.h \
	src/cli/terminal.c \
	src/cli/terminal.h

bin_PROGRAMS += tracemill
tracemill_SOURCES = \
	src/cli/check.c \
	src/cli/subcommands.h \
	src/cli/compare_common.c \
	src/cli/compare_common.h \
	src/cli/convert.c \
	src/cli/diff.c \
	src/cli/flame.c \
	src/cli/graph.c \
	src/cli/info.c \
	src/cli/main.c \
	src/cli/picture.c \
	src/cli/picture.h \
	src/cli/record.c \
	src/cli/report.c \
	src/cli/title.c \
	src/cli/title.h
tracemill_LDADD = libcli.la librecord.la libreport.la libcore.la
