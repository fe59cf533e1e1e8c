libcore_la_SOURCES += src/pending/gate.c
