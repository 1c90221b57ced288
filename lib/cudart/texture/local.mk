cudart_sources += \
	lib/cudart/texture/array.c \
	lib/cudart/texture/copy.c \
	lib/cudart/texture/format.c \
	lib/cudart/texture/format.h \
	lib/cudart/texture/object.c \
	lib/cudart/texture/reference.c \
	lib/cudart/texture/reference.h
