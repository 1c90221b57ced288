heddle_sources += \
	lib/simt/texture/access.h \
	lib/simt/texture/cube.c \
	lib/simt/texture/fetch.c \
	lib/simt/texture/query.c \
	lib/simt/texture/quick.c \
	lib/simt/texture/sample.c \
	lib/simt/texture/sample.h \
	lib/simt/texture/sampler.h \
	lib/simt/texture/surface.c \
	lib/simt/texture/texel.c \
	lib/simt/texture/texture.h
