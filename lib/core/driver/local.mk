heddle_sources += \
	lib/core/driver/child_calls.c \
	lib/core/driver/context.c \
	lib/core/driver/context.h \
	lib/core/driver/engine_calls.c \
	lib/core/driver/engine_calls.h \
	lib/core/driver/runtime.c \
	lib/core/driver/runtime.h \
	lib/core/driver/start.c \
	lib/core/driver/start.h
