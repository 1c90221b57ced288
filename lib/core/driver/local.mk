heddle_sources += \
	lib/core/driver/child_calls.c \
	lib/core/driver/engine_calls.c \
	lib/core/driver/engine_calls.h \
	lib/core/driver/runtime.c \
	lib/core/driver/runtime.h
