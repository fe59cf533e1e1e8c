# From a profile to a table, one file for each view. No view knows a format. Start with view.h.
# May include: base model arch symbols import transform android testrun load aggregate

libreport_la_SOURCES += \
	src/views/annotate.c \
	src/views/binder.c \
	src/views/blocks.c \
	src/views/by_scope.c \
	src/views/calls.c \
	src/views/config_advice.c \
	src/views/config_advice.h \
	src/views/cost_columns.c \
	src/views/cost_columns.h \
	src/views/coverage.c \
	src/views/edges.c \
	src/views/flat.c \
	src/views/jank.c \
	src/views/latency.c \
	src/views/lines.c \
	src/views/locks.c \
	src/views/merged_tree.c \
	src/views/merged_tree.h \
	src/views/other_tasks.c \
	src/views/other_tasks.h \
	src/views/outer_calls.c \
	src/views/outer_calls.h \
	src/views/overview.c \
	src/views/overview.h \
	src/views/peek.c \
	src/views/registry.c \
	src/views/slice_time_columns.c \
	src/views/slice_time_columns.h \
	src/views/source_files.c \
	src/views/source_files.h \
	src/views/startups.c \
	src/views/states.c \
	src/views/summary.c \
	src/views/summary.h \
	src/views/table.c \
	src/views/table.h \
	src/views/test_costs.c \
	src/views/test_costs.h \
	src/views/tests.c \
	src/views/threads.c \
	src/views/tiers.c \
	src/views/timeline.c \
	src/views/trees.c \
	src/views/view.h \
	src/views/view_options.c \
	src/views/view_options.h \
	src/views/wait_subjects.c \
	src/views/wait_subjects.h \
	src/views/waiting_columns.c \
	src/views/waiting_columns.h \
	src/views/waits.c \
	src/views/worst_frames.c \
	src/views/worst_frames.h
