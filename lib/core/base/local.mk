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
	lib/core/base/omission.c \
	lib/core/base/omission.h \
	lib/core/base/output.c \
	lib/core/base/output.h \
	lib/core/base/thread.c \
	lib/core/base/thread.h \
	lib/core/base/ticket.c \
	lib/core/base/ticket.h \
	lib/core/base/usage.c \
	lib/core/base/usage.h
