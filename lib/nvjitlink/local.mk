nvjitlink_sources = \
	lib/nvjitlink/entry_points.c \
	lib/nvjitlink/inputs.c \
	lib/nvjitlink/link.h \
	lib/nvjitlink/options.c \
	lib/nvjitlink/version.c

nvjitlink_ldflags = $(shared_ldflags) -Wl,-soname,$(@F)
heddlelib_PROGRAMS += stage/lib/heddle/libnvJitLink.so.13 stage/lib/heddle/libnvJitLink.so.12

stage_lib_heddle_libnvJitLink_so_13_SOURCES = $(nvjitlink_sources) lib/nvjitlink/release13.c
stage_lib_heddle_libnvJitLink_so_13_LDFLAGS = $(nvjitlink_ldflags) \
	-Wl,--version-script,$(srcdir)/lib/nvjitlink/libnvJitLink13.map
stage_lib_heddle_libnvJitLink_so_13_LDADD = $(libheddle)

stage_lib_heddle_libnvJitLink_so_12_SOURCES = $(nvjitlink_sources) lib/nvjitlink/release12.c
stage_lib_heddle_libnvJitLink_so_12_LDFLAGS = $(nvjitlink_ldflags) \
	-Wl,--version-script,$(srcdir)/lib/nvjitlink/libnvJitLink12.map
stage_lib_heddle_libnvJitLink_so_12_LDADD = $(libheddle)

EXTRA_DIST += lib/nvjitlink/libnvJitLink12.map lib/nvjitlink/libnvJitLink13.map
