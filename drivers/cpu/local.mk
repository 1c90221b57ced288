heddlelib_PROGRAMS += stage/lib/heddle/heddle-cpu.so
stage_lib_heddle_heddle_cpu_so_SOURCES = \
	drivers/cpu/cache.c \
	drivers/cpu/cache.h \
	drivers/cpu/client.c \
	drivers/cpu/client.h \
	drivers/cpu/driver.c \
	drivers/cpu/loader.c \
	drivers/cpu/loader.h \
	drivers/cpu/protocol.c \
	drivers/cpu/protocol.h \
	drivers/cpu/support.c \
	drivers/cpu/tiering.c \
	drivers/cpu/tiering.h
stage_lib_heddle_heddle_cpu_so_LDFLAGS = $(shared_ldflags) \
	-Wl,--version-script,$(srcdir)/drivers/cpu/cpu.map
stage_lib_heddle_heddle_cpu_so_LDADD = $(libheddle) $(XXHASH_LIBS) -ldl
EXTRA_DIST += drivers/cpu/cpu.map
