library_common = lib/libraries/common/libcommon.a
lib_libraries_common_libcommon_a_SOURCES = \
	lib/libraries/common/elementary.h \
	lib/libraries/common/elements.c \
	lib/libraries/common/elements.h \
	lib/libraries/common/handle.c \
	lib/libraries/common/handle.h \
	lib/libraries/common/library.c \
	lib/libraries/common/library.h \
	lib/libraries/common/matrix.h \
	lib/libraries/common/refused.h \
	lib/libraries/common/scratch.c \
	lib/libraries/common/scratch.h
