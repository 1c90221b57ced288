heddle_sources += \
	lib/core/work/child.c \
	lib/core/work/child.h \
	lib/core/work/host.c \
	lib/core/work/host.h \
	lib/core/work/host_call.c \
	lib/core/work/host_call.h \
	lib/core/work/host_kernel.c \
	lib/core/work/host_kernel.h \
	lib/core/work/launch.c \
	lib/core/work/launch.h \
	lib/core/work/launch_check.c \
	lib/core/work/memory_ops.c \
	lib/core/work/memory_ops.h \
	lib/core/work/transfer.c \
	lib/core/work/transfer.h \
	lib/core/work/transfer_call.c \
	lib/core/work/transfer_check.c \
	lib/core/work/watchdog.c \
	lib/core/work/watchdog.h
