# The profile, which every reader fills and every view and writer reads. Start with profile.h.
# May include: base

libcore_la_SOURCES += \
	src/model/builder.c \
	src/model/builder.h \
	src/model/clip.c \
	src/model/clip.h \
	src/model/code.h \
	src/model/intervals.c \
	src/model/intervals.h \
	src/model/matcher.c \
	src/model/matcher.h \
	src/model/merge.c \
	src/model/merge.h \
	src/model/merge_metadata.c \
	src/model/merge_metadata.h \
	src/model/names.c \
	src/model/names.h \
	src/model/needs.h \
	src/model/notes.c \
	src/model/notes.h \
	src/model/playback.c \
	src/model/playback.h \
	src/model/profile.c \
	src/model/profile.h \
	src/model/remap.c \
	src/model/remap.h \
	src/model/sample_count.c \
	src/model/sample_count.h \
	src/model/thread_states.h \
	src/model/timeline.c \
	src/model/timeline.h \
	src/model/tree.c \
	src/model/tree.h
