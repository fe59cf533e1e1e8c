libcore_la_SOURCES += src/pending/readers.c
libcore_la_SOURCES += formats/folded/frames.c formats/folded/reader.c formats/folded/writer.c
