libcore_la_SOURCES += \
	src/base/history.c \
	src/symbols/java/art_frames.c \
	src/symbols/java/deobfuscate.c \
	src/symbols/java/dex_archive.c \
	src/symbols/java/dex_file.c \
	src/symbols/java/dex_frames.c \
	src/symbols/java/dex_methods.c \
	src/symbols/java/dex_store.c \
	src/symbols/java/dexlist.c \
	src/symbols/java/java_symbols.c \
	src/symbols/java/jit_frames.c \
	src/symbols/java/jit_map.c \
	src/symbols/java/jitdump.c \
	src/symbols/java/managed_code.c \
	src/symbols/java/mapping.c \
	src/symbols/java/retrace.c \
	src/symbols/java/spelling.c \
	src/symbols/java/tidy.c \
	formats/perfdata/binaries.c \
	formats/perfdata/events.c \
	formats/perfdata/features.c \
	formats/perfdata/frames.c \
	formats/perfdata/reader.c \
	formats/perfdata/records.c \
	formats/perfdata/samples.c \
	formats/perfdata/stream.c \
	formats/perfdata/tasks.c \
	formats/perfdata/troubles.c \
	src/analysis/views/tiers.c

UNIT_TESTS += tests/unit/history tests/unit/java tests/unit/perfdata
CLI_TESTS += tests/cli/java.bats tests/cli/perfdata.bats
MANUAL += man/tracemill-java.7 man/tracemill-perf-data.5
