heddle_sources += lib/simt/math/library.c lib/simt/math/library.def lib/simt/math/library.h
