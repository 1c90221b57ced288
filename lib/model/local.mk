heddle_sources += \
	lib/model/device_list.c \
	lib/model/model.c \
	lib/model/model.h \
	lib/model/occupancy.c \
	lib/model/occupancy.h
