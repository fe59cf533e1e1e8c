libcore_la_SOURCES += src/pending/java.c
libcore_la_SOURCES += \
	src/symbols/java/dex_methods.c \
	src/symbols/java/dexlist.c
