libcore_la_SOURCES += src/pending/native.c
