libcore_la_SOURCES += \
	src/analysis/sources.c \
	src/analysis/spots.c \
	src/analysis/views/annotate.c \
	src/base/file_index.c \
	src/symbols/native/demangle.c \
	src/symbols/native/demangle_functions.c \
	src/symbols/native/disassembler.c \
	src/symbols/native/dwarf_index.c \
	src/symbols/native/elf_files.c \
	src/symbols/native/elf_image.c \
	src/symbols/native/elf_shelf.c \
	src/symbols/native/elf_store.c \
	src/symbols/native/elf_symbols.c \
	src/symbols/native/line_table.c \
	src/symbols/native/missing_names.c \
	src/symbols/native/module_file.c \
	src/symbols/native/module_functions.c \
	src/symbols/native/module_kind.c \
	src/symbols/native/ranges.c \
	src/symbols/native/symbolize.c

UNIT_TESTS += tests/unit/native
CLI_TESTS += tests/cli/annotate.bats tests/cli/symbols.bats
MANUAL += man/tracemill-symbols.7
