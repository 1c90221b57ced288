heddle_sources += lib/ptx/texture/texture.c
