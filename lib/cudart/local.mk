cudart_sources += \
	lib/cudart/capture.c \
	lib/cudart/copy.c \
	lib/cudart/copy.h \
	lib/cudart/device.c \
	lib/cudart/entry_points.def \
	lib/cudart/error.c \
	lib/cudart/errors.def \
	lib/cudart/function.c \
	lib/cudart/graph.c \
	lib/cudart/graph_node.c \
	lib/cudart/ipc.c \
	lib/cudart/launch.c \
	lib/cudart/launch.h \
	lib/cudart/managed.c \
	lib/cudart/memory.c \
	lib/cudart/omission.c \
	lib/cudart/omission.h \
	lib/cudart/per_thread.c \
	lib/cudart/pool.c \
	lib/cudart/properties.c \
	lib/cudart/properties.def \
	lib/cudart/records.c \
	lib/cudart/records.h \
	lib/cudart/registry.c \
	lib/cudart/registry.h \
	lib/cudart/state.c \
	lib/cudart/state.h \
	lib/cudart/stream.c \
	lib/cudart/stubs.c \
	lib/cudart/symbol.c \
	lib/cudart/version.c

# DT_RPATH, unlike DT_RUNPATH, outranks a LD_LIBRARY_PATH that names the toolkit's libraries.
cudart_ldflags = $(shared_ldflags) -Wl,--disable-new-dtags
libcudart = stage/lib/heddle/libcudart.so.13
heddlelib_PROGRAMS += stage/lib/heddle/libcudart.so.13 stage/lib/heddle/libcudart.so.12

stage_lib_heddle_libcudart_so_13_SOURCES = $(cudart_sources)
stage_lib_heddle_libcudart_so_13_LDFLAGS = $(cudart_ldflags) -Wl,-soname,libcudart.so.13 \
	-Wl,--version-script,$(srcdir)/lib/cudart/libcudart13.map
stage_lib_heddle_libcudart_so_13_LDADD = stage/lib/heddle/libcuda.so.1 $(libheddle)

stage_lib_heddle_libcudart_so_12_SOURCES = \
	lib/cudart/cuda12/changed.c \
	lib/cudart/cuda12/forward.h \
	lib/cudart/cuda12/renamed.c \
	lib/cudart/cuda12/unchanged.c
stage_lib_heddle_libcudart_so_12_LDFLAGS = $(cudart_ldflags) -Wl,-soname,libcudart.so.12 \
	-Wl,--version-script,$(srcdir)/lib/cudart/libcudart12.map
stage_lib_heddle_libcudart_so_12_LDADD = $(libcudart) $(libheddle)

EXTRA_DIST += lib/cudart/libcudart12.map lib/cudart/libcudart13.map

staged += stage/lib/heddle/libcudart.so
stage/lib/heddle/libcudart.so: $(libcudart)
	$(AM_V_GEN)ln -sf libcudart.so.13 $@

install_steps += install-cudart-link
uninstall_steps += uninstall-cudart-link
install-cudart-link:
	$(MKDIR_P) '$(DESTDIR)$(heddlelibdir)'
	ln -sf libcudart.so.13 '$(DESTDIR)$(heddlelibdir)/libcudart.so'
uninstall-cudart-link:
	rm -f '$(DESTDIR)$(heddlelibdir)/libcudart.so'
