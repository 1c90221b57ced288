heddle_sources += \
	lib/image/bytes.h \
	lib/image/cubin.c \
	lib/image/cubin.h \
	lib/image/elf.c \
	lib/image/elf.h \
	lib/image/fatbin.c \
	lib/image/fatbin.h \
	lib/image/file.c \
	lib/image/file.h \
	lib/image/format.h \
	lib/image/origin.c \
	lib/image/origin.h \
	lib/image/sm.c \
	lib/image/sm.h \
	lib/image/static_runtime.c \
	lib/image/static_runtime.h \
	lib/image/writer.c
