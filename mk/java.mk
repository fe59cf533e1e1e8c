libcore_la_SOURCES += src/pending/java.c
