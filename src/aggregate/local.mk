# Sums over the call tree, and the models of pictures. Start with costs.h.
# May include: base model

libcore_la_SOURCES += \
	src/aggregate/call_graph.c \
	src/aggregate/call_graph.h \
	src/aggregate/compressed_tree.c \
	src/aggregate/compressed_tree.h \
	src/aggregate/costs.c \
	src/aggregate/costs.h \
	src/aggregate/flame.c \
	src/aggregate/flame.h \
	src/aggregate/group_costs.c \
	src/aggregate/group_costs.h \
	src/aggregate/line_costs.c \
	src/aggregate/line_costs.h \
	src/aggregate/margin.c \
	src/aggregate/margin.h \
	src/aggregate/merged_paths.c \
	src/aggregate/merged_paths.h \
	src/aggregate/overlay.c \
	src/aggregate/overlay.h \
	src/aggregate/thread_costs.c \
	src/aggregate/thread_costs.h
