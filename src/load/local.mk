# From the user's inputs to the profile that a command works on. Start with loader.h.
# May include: base model arch symbols import formats transform android testrun

libcore_la_SOURCES += \
	src/load/inputs.c \
	src/load/inputs.h \
	src/load/load_options.c \
	src/load/load_options.h \
	src/load/loader.c \
	src/load/loader.h \
	src/load/overwrite.c \
	src/load/overwrite.h
