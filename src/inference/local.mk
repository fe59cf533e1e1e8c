# Works out calls and returns from the blocks of an instruction trace. Start with inference.h.
# May include: base model arch symbols

libcore_la_SOURCES += \
	src/inference/block_contexts.c \
	src/inference/block_contexts.h \
	src/inference/block_counts.c \
	src/inference/block_counts.h \
	src/inference/call_rules.c \
	src/inference/call_rules.h \
	src/inference/code_map.c \
	src/inference/code_map.h \
	src/inference/inference.c \
	src/inference/inference.h \
	src/inference/kernel_rules.c \
	src/inference/kernel_rules.h \
	src/inference/landing.c \
	src/inference/landing.h \
	src/inference/line_attribution.c \
	src/inference/line_attribution.h \
	src/inference/line_frames.c \
	src/inference/line_frames.h \
	src/inference/routine_lookup.c \
	src/inference/routine_lookup.h \
	src/inference/shadow_stack.c \
	src/inference/shadow_stack.h \
	src/inference/signal_rules.c \
	src/inference/signal_rules.h \
	src/inference/unknown_callers.c \
	src/inference/unknown_callers.h \
	src/inference/visible_stack.c \
	src/inference/visible_stack.h
