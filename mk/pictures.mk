libcore_la_SOURCES += src/pending/pictures.c
