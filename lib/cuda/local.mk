cuda_sources += \
	lib/cuda/context.c \
	lib/cuda/copy.c \
	lib/cuda/device.c \
	lib/cuda/driver.c \
	lib/cuda/entry.h \
	lib/cuda/entry_points.def \
	lib/cuda/event.c \
	lib/cuda/fill.c \
	lib/cuda/function.c \
	lib/cuda/function.h \
	lib/cuda/launch.c \
	lib/cuda/link.c \
	lib/cuda/lookup.c \
	lib/cuda/managed.c \
	lib/cuda/memory.c \
	lib/cuda/module.c \
	lib/cuda/occupancy.c \
	lib/cuda/older.c \
	lib/cuda/options.c \
	lib/cuda/options.h \
	lib/cuda/per_thread.c \
	lib/cuda/per_thread.def \
	lib/cuda/pointer.c \
	lib/cuda/pool.c \
	lib/cuda/private_tables.c \
	lib/cuda/stream.c \
	lib/cuda/stubs.c \
	lib/cuda/tensor_map.c \
	lib/cuda/virtual.c

libcuda = stage/lib/heddle/libcuda.so.1
heddlelib_PROGRAMS += stage/lib/heddle/libcuda.so.1
stage_lib_heddle_libcuda_so_1_SOURCES = $(cuda_sources)
stage_lib_heddle_libcuda_so_1_LDFLAGS = $(shared_ldflags) -Wl,-soname,libcuda.so.1 \
	-Wl,--version-script,$(srcdir)/lib/cuda/libcuda.map
stage_lib_heddle_libcuda_so_1_LDADD = $(libheddle) -ldl
EXTRA_DIST += lib/cuda/libcuda.map

staged += stage/lib/heddle/libcuda.so
install_steps += install-libcuda-link
uninstall_steps += uninstall-libcuda-link

stage/lib/heddle/libcuda.so: $(libcuda)
	$(AM_V_GEN)ln -sf libcuda.so.1 $@

install-libcuda-link:
	ln -sf libcuda.so.1 "$(DESTDIR)$(heddlelibdir)/libcuda.so"

uninstall-libcuda-link:
	rm -f "$(DESTDIR)$(heddlelibdir)/libcuda.so"
