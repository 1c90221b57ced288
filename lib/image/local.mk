heddle_sources += \
	lib/image/bytes.h \
	lib/image/elf.c \
	lib/image/elf.h \
	lib/image/fatbin.c \
	lib/image/fatbin.h \
	lib/image/format.h \
	lib/image/writer.c
