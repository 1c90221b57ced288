heddle_sources += \
	lib/util/alloc.c \
	lib/util/alloc.h \
	lib/util/arena.c \
	lib/util/arena.h \
	lib/util/base.h \
	lib/util/descriptor.c \
	lib/util/descriptor.h \
	lib/util/clock.c \
	lib/util/clock.h \
	lib/util/list.h \
	lib/util/log.c \
	lib/util/log.h \
	lib/util/map.c \
	lib/util/map.h \
	lib/util/ranges.c \
	lib/util/ranges.h \
	lib/util/settings.c \
	lib/util/settings.def \
	lib/util/settings.h \
	lib/util/system.c \
	lib/util/system.h \
	lib/util/tasks.c \
	lib/util/tasks.h \
	lib/util/text.c \
	lib/util/text.h \
	lib/util/tree.c \
	lib/util/tree.h
