libcore_la_SOURCES += \
	src/load/inputs.c \
	src/load/inputs.h \
	src/load/loader.c \
	src/load/loader.h \
	src/load/overwrite.c \
	src/load/overwrite.h
