heddlelib_PROGRAMS += stage/lib/heddle/libnvidia-ml.so.1
stage_lib_heddle_libnvidia_ml_so_1_SOURCES = \
	lib/nvml/calls.def \
	lib/nvml/clocks.c \
	lib/nvml/device.c \
	lib/nvml/entry.h \
	lib/nvml/library.c \
	lib/nvml/processes.c \
	lib/nvml/refused.c \
	lib/nvml/refused.h \
	lib/nvml/topology.c
stage_lib_heddle_libnvidia_ml_so_1_LDFLAGS = $(shared_ldflags) -Wl,-soname,libnvidia-ml.so.1 \
	-Wl,--no-undefined-version -Wl,--version-script,lib/nvml/exports.map
stage_lib_heddle_libnvidia_ml_so_1_LDADD = $(libheddle)
EXTRA_stage_lib_heddle_libnvidia_ml_so_1_DEPENDENCIES = lib/nvml/exports.map

CLEANFILES += lib/nvml/exports.map
lib/nvml/exports.map: $(srcdir)/lib/nvml/calls.def
	$(AM_V_GEN)$(MKDIR_P) $(@D) && $(CC) -E -P -x c '-DPROVIDED(name)=nvml##name;' -DLACKED=PROVIDED \
	  -DREFUSED=PROVIDED $(srcdir)/lib/nvml/calls.def >$@.calls
	$(AM_V_at){ echo '{ global:'; cat $@.calls; echo 'local: *; };'; } >$@ && rm $@.calls
