libcore_la_SOURCES += \
	src/analysis/idle.c \
	src/analysis/margin.c \
	src/analysis/views/blocks.c \
	src/analysis/views/branches.c \
	src/analysis/views/calls.c \
	src/analysis/views/choice.c \
	src/analysis/views/costs.c \
	src/analysis/views/coverage.c \
	src/analysis/views/latency.c \
	src/analysis/views/lines.c \
	src/analysis/views/other_tasks.c \
	src/analysis/views/outer_calls.c \
	src/analysis/views/owners.c \
	src/analysis/views/peek.c \
	src/analysis/views/trees.c \
	src/render/markdown.c \
	src/render/short_name.c

UNIT_TESTS += tests/unit/latency tests/unit/short_name tests/unit/views
CLI_TESTS += tests/cli/filters.bats tests/cli/qtrace_views.bats tests/cli/tables.bats tests/cli/views.bats

MANUAL += man/tracemill-accuracy.7 man/tracemill-ipc.7 man/tracemill-report.1
