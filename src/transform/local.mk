# From one profile to another: names and tidying, filters, time windows. Start with normalize.h.
# May include: base model arch symbols import

libcore_la_SOURCES += \
	src/transform/filters.c \
	src/transform/filters.h \
	src/transform/idle.c \
	src/transform/idle.h \
	src/transform/inlined.c \
	src/transform/inlined.h \
	src/transform/normalize.c \
	src/transform/normalize.h \
	src/transform/switch_frames.c \
	src/transform/switch_frames.h \
	src/transform/task_filter.c \
	src/transform/task_filter.h \
	src/transform/time_window.c \
	src/transform/time_window.h
