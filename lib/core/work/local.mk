heddle_sources += \
	lib/core/work/child.c \
	lib/core/work/child.h \
	lib/core/work/copy.c \
	lib/core/work/launch.c \
	lib/core/work/memory_ops.c \
	lib/core/work/transfer.c \
	lib/core/work/watchdog.c \
	lib/core/work/watchdog.h
