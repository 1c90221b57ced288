heddle_sources += \
	lib/ptx/ptx.h
