heddlelib_PROGRAMS += stage/lib/heddle/libnvrtc.so.13
stage_lib_heddle_libnvrtc_so_13_SOURCES = \
	lib/nvrtc/compile.c lib/nvrtc/includes.c lib/nvrtc/nvrtc.c lib/nvrtc/options.c lib/nvrtc/program.h
stage_lib_heddle_libnvrtc_so_13_LDFLAGS = $(shared_ldflags) -Wl,-soname,libnvrtc.so.13 \
	-Wl,--version-script,$(srcdir)/lib/nvrtc/libnvrtc.map
stage_lib_heddle_libnvrtc_so_13_LDADD = $(libheddle)
EXTRA_DIST += lib/nvrtc/libnvrtc.map

staged += stage/lib/heddle/libnvrtc.so
install_steps += install-nvrtc-link
uninstall_steps += uninstall-nvrtc-link

stage/lib/heddle/libnvrtc.so: stage/lib/heddle/libnvrtc.so.13
	$(AM_V_GEN)ln -sf libnvrtc.so.13 $@

install-nvrtc-link:
	ln -sf libnvrtc.so.13 "$(DESTDIR)$(heddlelibdir)/libnvrtc.so"

uninstall-nvrtc-link:
	rm -f "$(DESTDIR)$(heddlelibdir)/libnvrtc.so"
