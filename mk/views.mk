libcore_la_SOURCES += src/pending/views.c

libcore_la_SOURCES += \
	src/render/markdown.c \
	src/render/short_name.c
