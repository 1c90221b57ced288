heddle_sources += \
	lib/util/alloc.c \
	lib/util/alloc.h \
	lib/util/arena.c \
	lib/util/arena.h \
	lib/util/base.h \
	lib/util/log.c \
	lib/util/log.h \
	lib/util/map.c \
	lib/util/map.h \
	lib/util/settings.c \
	lib/util/settings.def \
	lib/util/settings.h \
	lib/util/system.c \
	lib/util/system.h \
	lib/util/text.c \
	lib/util/text.h
