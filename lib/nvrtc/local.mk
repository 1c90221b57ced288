nvrtc_sources = \
	lib/nvrtc/compile.c \
	lib/nvrtc/includes.c \
	lib/nvrtc/nvrtc.c \
	lib/nvrtc/options.c \
	lib/nvrtc/program.h \
	lib/nvrtc/release.h

# -Bsymbolic keeps a process that has both from mixing their programs.
nvrtc_ldflags = $(shared_ldflags) -Wl,-soname,$(@F) -Wl,-Bsymbolic
heddlelib_PROGRAMS += stage/lib/heddle/libnvrtc.so.13 stage/lib/heddle/libnvrtc.so.12

stage_lib_heddle_libnvrtc_so_13_SOURCES = $(nvrtc_sources) lib/nvrtc/release13.c
stage_lib_heddle_libnvrtc_so_13_LDFLAGS = $(nvrtc_ldflags) \
	-Wl,--version-script,$(srcdir)/lib/nvrtc/libnvrtc13.map
stage_lib_heddle_libnvrtc_so_13_LDADD = $(libheddle) -ldl

stage_lib_heddle_libnvrtc_so_12_SOURCES = $(nvrtc_sources) lib/nvrtc/release12.c
stage_lib_heddle_libnvrtc_so_12_LDFLAGS = $(nvrtc_ldflags) \
	-Wl,--version-script,$(srcdir)/lib/nvrtc/libnvrtc12.map
stage_lib_heddle_libnvrtc_so_12_LDADD = $(libheddle) -ldl

EXTRA_DIST += lib/nvrtc/libnvrtc12.map lib/nvrtc/libnvrtc13.map

staged += stage/lib/heddle/libnvrtc.so
install_steps += install-nvrtc-link
uninstall_steps += uninstall-nvrtc-link

stage/lib/heddle/libnvrtc.so: stage/lib/heddle/libnvrtc.so.13
	$(AM_V_GEN)ln -sf libnvrtc.so.13 $@

install-nvrtc-link:
	ln -sf libnvrtc.so.13 "$(DESTDIR)$(heddlelibdir)/libnvrtc.so"

uninstall-nvrtc-link:
	rm -f "$(DESTDIR)$(heddlelibdir)/libnvrtc.so"
