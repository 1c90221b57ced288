heddle_sources += \
	lib/interp/access.c \
	lib/interp/addresses.c \
	lib/interp/addresses.h \
	lib/interp/arithmetic.c \
	lib/interp/code.h \
	lib/interp/constants.c \
	lib/interp/constants.h \
	lib/interp/interp.h \
	lib/interp/lanes.c \
	lib/interp/machine.h \
	lib/interp/meet.c \
	lib/interp/prepare.c \
	lib/interp/run.c \
	lib/interp/slots.c \
	lib/interp/slots.h \
	lib/interp/vectorize.h
