# What is particular to each instruction set: how a block ends, stubs, disassembly. Start with
# arch.h.
# May include: base model

libcore_la_SOURCES += \
	src/arch/aarch64.c \
	src/arch/arch.c \
	src/arch/arch.h \
	src/arch/arm.c \
	src/arch/arm_linux.c \
	src/arch/arm_linux.h \
	src/arch/bits.h \
	src/arch/x86_64.c

libreport_la_SOURCES += src/arch/disassembler.c src/arch/disassembler.h
