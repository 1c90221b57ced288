heddle_sources += \
	lib/core/child_calls.c \
	lib/simt/atomic.c \
	lib/simt/barrier.c \
	lib/simt/block.c \
	lib/simt/exchange.c \
	lib/simt/grid.h \
	lib/simt/helper.h \
	lib/simt/helper_table.c \
	lib/simt/mbarrier.c \
	lib/simt/poll.c \
	lib/simt/pool.c \
	lib/simt/pool.h \
	lib/simt/printf.c \
	lib/simt/printf.h \
	lib/simt/region.c \
	lib/simt/region.h \
	lib/simt/runtime.c \
	lib/simt/signals.c \
	lib/simt/signals.h \
	lib/simt/slot.c \
	lib/simt/slot.h \
	lib/simt/split.c \
	lib/simt/stack.c \
	lib/simt/stack.h \
	lib/simt/warp.h \
	lib/simt/worker.c \
	lib/simt/worker.h
