libcore_la_SOURCES += src/pending/perfetto.c
