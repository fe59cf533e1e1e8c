libcore_la_SOURCES += src/pending/readers.c
