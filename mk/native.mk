libcore_la_SOURCES += \
	src/base/file_index.c \
	src/pending/native.c \
	src/symbols/native/demangle.c \
	src/symbols/native/disassembler.c \
	src/symbols/native/elf_files.c \
	src/symbols/native/elf_image.c \
	src/symbols/native/elf_store.c \
	src/symbols/native/elf_symbols.c
