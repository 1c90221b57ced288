cuda_sources += \
	lib/cuda/graph/capture.c \
	lib/cuda/graph/exec.c \
	lib/cuda/graph/graph.c \
	lib/cuda/graph/lookup.h \
	lib/cuda/graph/node.c \
	lib/cuda/graph/older.c \
	lib/cuda/graph/resource.c
