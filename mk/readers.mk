libcore_la_SOURCES += formats/folded/frames.c formats/folded/reader.c formats/folded/writer.c
libcore_la_SOURCES += src/base/modified_utf8.c
libcore_la_SOURCES += formats/hprof/binary.c formats/hprof/conclude.c formats/hprof/dump.c \
	formats/hprof/numbers.c formats/hprof/reader.c formats/hprof/text.c
libcore_la_SOURCES += formats/dmtrace/calls.c formats/dmtrace/key_reader.c \
	formats/dmtrace/log_notes.c formats/dmtrace/method_names.c formats/dmtrace/packets.c \
	formats/dmtrace/reader.c formats/dmtrace/records.c
libcore_la_SOURCES += formats/simpleperf/reader.c formats/simpleperf/samples.c
libcore_la_SOURCES += formats/pprof/encoder.c formats/pprof/entries.c formats/pprof/foreign.c \
	formats/pprof/gperftools.c formats/pprof/message.c formats/pprof/own.c \
	formats/pprof/reader.c formats/pprof/samples.c formats/pprof/writer.c
libcore_la_SOURCES += formats/export.c formats/perfetto/writer.c formats/speedscope/writer.c

UNIT_TESTS += tests/unit/pprof
CLI_TESTS += tests/cli/dmtrace-input.bats tests/cli/exports.bats tests/cli/folded.bats \
	tests/cli/hprof.bats tests/cli/pprof.bats tests/cli/simpleperf.bats
MANUAL += man/tracemill-dmtrace.5 man/tracemill-folded.5 man/tracemill-hprof.5 \
	man/tracemill-pprof.5 man/tracemill-simpleperf.5 man/tracemill-speedscope.5
