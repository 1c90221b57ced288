heddle_sources += lib/core/texture/array.c lib/core/texture/array.h \
	lib/core/texture/texture.c lib/core/texture/texture.h
