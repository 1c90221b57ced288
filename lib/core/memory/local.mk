heddle_sources += \
	lib/core/memory/advice.c \
	lib/core/memory/advice.h \
	lib/core/memory/array.c \
	lib/core/memory/array.h \
	lib/core/memory/device_malloc.c \
	lib/core/memory/device_malloc.h \
	lib/core/memory/heap.c \
	lib/core/memory/heap.h \
	lib/core/memory/memory.c \
	lib/core/memory/memory.h \
	lib/core/memory/memory_file.c \
	lib/core/memory/memory_file.h \
	lib/core/memory/peer.c \
	lib/core/memory/peer.h \
	lib/core/memory/pool.c \
	lib/core/memory/pool.h \
	lib/core/memory/reach.c \
	lib/core/memory/reach.h \
	lib/core/memory/share.c \
	lib/core/memory/share.h \
	lib/core/memory/space.c \
	lib/core/memory/space.h \
	lib/core/memory/texture.c \
	lib/core/memory/texture.h \
	lib/core/memory/virtual.c \
	lib/core/memory/virtual.h
