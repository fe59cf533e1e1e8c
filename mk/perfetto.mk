libcore_la_SOURCES += \
    formats/perfetto/atrace.c \
    formats/perfetto/clocks.c \
    formats/perfetto/config.c \
    formats/perfetto/config_schema.c \
    formats/perfetto/descriptors.c \
    formats/perfetto/events.c \
    formats/perfetto/expander.c \
    formats/perfetto/ftrace.c \
    formats/perfetto/labels.c \
    formats/perfetto/packets.c \
    formats/perfetto/profiler_losses.c \
    formats/perfetto/reader.c \
    formats/perfetto/remedies.c \
    formats/perfetto/renames.c \
    formats/perfetto/roster.c \
    formats/perfetto/sample_log.c \
    formats/perfetto/samples.c \
    formats/perfetto/sequence.c \
    formats/perfetto/service.c \
    formats/perfetto/session.c \
    formats/perfetto/shapes.c \
    formats/perfetto/slices.c \
    formats/perfetto/stacks.c \
    formats/perfetto/suggest.c \
    formats/perfetto/track_event.c \
    formats/perfetto/transport_losses.c \
    formats/zip/archive.c \
    formats/zip/reader.c \
    src/analysis/overview.c \
    src/analysis/views/timeline.c \
    src/base/sorter.c \
    src/render/summary.c

UNIT_TESTS += tests/unit/sorter
CLI_TESTS += tests/cli/info.bats tests/cli/perfetto.bats tests/cli/perfetto-corpus.bats \
    tests/cli/perfetto-losses.bats tests/cli/zip.bats
MANUAL += man/tracemill-info.1 man/tracemill-perfetto.5 man/tracemill-long-runs.7
