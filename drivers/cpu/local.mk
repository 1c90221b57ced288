heddlelib_PROGRAMS += stage/lib/heddle/heddle-cpu.so
stage_lib_heddle_heddle_cpu_so_SOURCES = \
	drivers/cpu/cache.c \
	drivers/cpu/cache.h \
	drivers/cpu/client.c \
	drivers/cpu/client.h \
	drivers/cpu/driver.c \
	drivers/cpu/eviction.c \
	drivers/cpu/eviction.h \
	drivers/cpu/kernel.c \
	drivers/cpu/kernel.h \
	drivers/cpu/loader.c \
	drivers/cpu/loader.h \
	drivers/cpu/notes.c \
	drivers/cpu/notes.h \
	drivers/cpu/protocol.h \
	drivers/cpu/race.c \
	drivers/cpu/race.h \
	drivers/cpu/support.c \
	drivers/cpu/tiering.c \
	drivers/cpu/tiering.h \
	drivers/cpu/whole_warp.c
stage_lib_heddle_heddle_cpu_so_LDFLAGS = $(shared_ldflags) \
	-Wl,--version-script,$(srcdir)/drivers/cpu/cpu.map
stage_lib_heddle_heddle_cpu_so_LDADD = $(libheddle) $(XXHASH_LIBS) -ldl
EXTRA_DIST += drivers/cpu/cpu.map

jit_sources = drivers/cpu/protocol.c
include drivers/cpu/compiler/local.mk
heddlelib_PROGRAMS += stage/lib/heddle/heddle-jit
stage_lib_heddle_heddle_jit_SOURCES = $(jit_sources)
stage_lib_heddle_heddle_jit_LDFLAGS = -Wl,-rpath,'$$ORIGIN'
stage_lib_heddle_heddle_jit_LDADD = $(jit_option).o $(libheddle) $(LLVM_LIBS) $(XXHASH_LIBS) -ldl -lm
