heddle_sources += lib/simt/matrix/fragment.h lib/simt/matrix/move.c lib/simt/matrix/multiply.c \
	lib/simt/vectorize.h
