# What the readers of system traces share: threads, slices, states and binder. Start with
# importer.h.
# May include: base model

libcore_la_SOURCES += \
	src/import/atrace_marker.c \
	src/import/atrace_marker.h \
	src/import/binder_tracker.c \
	src/import/binder_tracker.h \
	src/import/event.h \
	src/import/event_queue.c \
	src/import/event_queue.h \
	src/import/importer.c \
	src/import/importer.h \
	src/import/kernel_slices.c \
	src/import/kernel_slices.h \
	src/import/read_options.h \
	src/import/slice_names.c \
	src/import/slice_names.h \
	src/import/slice_trace.c \
	src/import/slice_trace.h \
	src/import/slice_tracker.c \
	src/import/slice_tracker.h \
	src/import/slice_tree.c \
	src/import/slice_tree.h \
	src/import/state_tracker.c \
	src/import/state_tracker.h \
	src/import/thread_tracker.c \
	src/import/thread_tracker.h \
	src/import/track_tracker.c \
	src/import/track_tracker.h
