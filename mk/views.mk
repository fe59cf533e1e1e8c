libcore_la_SOURCES += src/pending/views.c
