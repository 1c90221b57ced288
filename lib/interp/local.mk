heddle_sources += \
	lib/interp/interp.h
