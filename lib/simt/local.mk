heddle_sources += \
	lib/simt/grid.h \
	lib/simt/helper.h \
	lib/simt/warp.h
