libcore_la_SOURCES += \
	src/analysis/sources.c \
	src/analysis/spots.c \
	src/analysis/views/annotate.c \
	src/base/file_index.c \
	src/symbols/native/demangle.c \
	src/symbols/native/disassembler.c \
	src/symbols/native/dwarf_index.c \
	src/symbols/native/elf_files.c \
	src/symbols/native/elf_image.c \
	src/symbols/native/elf_store.c \
	src/symbols/native/elf_symbols.c \
	src/symbols/native/missing_names.c \
	src/symbols/native/module_file.c \
	src/symbols/native/module_functions.c \
	src/symbols/native/module_kind.c \
	src/symbols/native/ranges.c \
	src/symbols/native/symbolize.c
