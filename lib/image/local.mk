heddle_sources += \
	lib/image/bytes.h \
	lib/image/elf.c \
	lib/image/elf.h
