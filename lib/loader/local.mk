# See docs/loader.md.
loader = stage/lib/heddle/heddle-loader.so
heddlelib_PROGRAMS += stage/lib/heddle/heddle-loader.so stage/lib/heddle/heddle-redirect.so

stage_lib_heddle_heddle_loader_so_SOURCES = \
	lib/image/elf.c \
	lib/image/static_runtime.c \
	lib/loader/attention.c \
	lib/loader/audit.c \
	lib/loader/intercept.c \
	lib/loader/loader.h \
	lib/loader/module.h \
	lib/loader/names.c \
	lib/loader/process.c \
	lib/loader/thread_room.c \
	lib/util/freestanding.c
stage_lib_heddle_heddle_loader_so_CFLAGS = $(AM_CFLAGS) -fvisibility=hidden
stage_lib_heddle_heddle_loader_so_LDFLAGS = -shared -nostdlib -Wl,-z,defs -Wl,-z,now \
	-Wl,-Bsymbolic -Wl,--build-id
# Sanitizers, coverage and hardening all call into libraries, and it has none.
$(loader) $(stage_lib_heddle_heddle_loader_so_OBJECTS): override CFLAGS = \
	-O2 -g -fno-stack-protector -U_FORTIFY_SOURCE
$(loader): override LIBS =

stage_lib_heddle_heddle_redirect_so_SOURCES = lib/loader/redirect.c
stage_lib_heddle_heddle_redirect_so_LDFLAGS = $(shared_ldflags)
stage_lib_heddle_heddle_redirect_so_LDADD = $(libheddle) -ldl

dist_heddlelib_DATA = lib/loader/valgrind.supp
staged += stage/lib/heddle/valgrind.supp
stage/lib/heddle/valgrind.supp: lib/loader/valgrind.supp
	$(AM_V_GEN)install -D -m 644 $< $@
