libcore_la_SOURCES += src/pending/readers.c
libcore_la_SOURCES += formats/folded/frames.c formats/folded/reader.c formats/folded/writer.c
libcore_la_SOURCES += src/base/modified_utf8.c
libcore_la_SOURCES += formats/hprof/binary.c formats/hprof/conclude.c formats/hprof/dump.c \
	formats/hprof/numbers.c formats/hprof/reader.c formats/hprof/text.c
libcore_la_SOURCES += formats/dmtrace/calls.c formats/dmtrace/key_reader.c \
	formats/dmtrace/log_notes.c formats/dmtrace/packets.c formats/dmtrace/reader.c \
	formats/dmtrace/records.c
