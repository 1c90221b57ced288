heddle_sources += \
	lib/core/base/backend.c \
	lib/core/base/backend.h \
	lib/core/base/context.c \
	lib/core/base/context.h \
	lib/core/base/device.c \
	lib/core/base/device.h \
	lib/core/base/device_attributes.c \
	lib/core/base/lock.c \
	lib/core/base/lock.h \
	lib/core/base/object.c \
	lib/core/base/object.h \
	lib/core/base/services.c \
	lib/core/base/services.h
