bin_PROGRAMS += stage/bin/heddle
stage_bin_heddle_SOURCES = $(tool_sources) $(tool_support_sources) \
	tools/heddle/commands.def \
	tools/heddle/diagnose.c tools/heddle/diagnose.h \
	tools/heddle/env.c \
	tools/heddle/example.c \
	tools/heddle/inspect.c \
	tools/heddle/main.c \
	tools/heddle/modules.c tools/heddle/modules.h \
	tools/heddle/run.c
stage_bin_heddle_LDFLAGS = $(tool_ldflags)
stage_bin_heddle_LDADD = $(tool_ldadd)

tool_support_sources = \
	tools/heddle/clients.c tools/heddle/clients.h \
	tools/heddle/command.h \
	tools/heddle/devices.c \
	tools/heddle/environment.c tools/heddle/environment.h \
	tools/heddle/options.c \
	tools/heddle/process.c tools/heddle/process.h \
	tools/heddle/search.c tools/heddle/search.h \
	tools/heddle/support.c
tool_ldadd = $(libheddle) $(JANSSON_LIBS) -lstdc++ -lm

# What `heddle run` puts on PATH.
heddlehelperdir = $(prefix)/libexec/heddle
heddlehelper_PROGRAMS = stage/libexec/heddle/heddle-nvcc
stage_libexec_heddle_heddle_nvcc_SOURCES = tools/heddle-nvcc/main.c \
	tools/heddle-nvcc/targets.c tools/heddle-nvcc/targets.h $(tool_support_sources) \
	tools/heddle-cc/libraries.c tools/heddle-cc/support.c tools/heddle-cc/target.c
stage_libexec_heddle_heddle_nvcc_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../../lib/heddle'
stage_libexec_heddle_heddle_nvcc_LDADD = $(tool_ldadd)

# Triton is told where this is.
heddlehelper_PROGRAMS += stage/libexec/heddle/heddle-ptxas
stage_libexec_heddle_heddle_ptxas_SOURCES = tools/heddle-ptxas/main.c
stage_libexec_heddle_heddle_ptxas_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../../lib/heddle'
stage_libexec_heddle_heddle_ptxas_LDADD = $(libheddle)

# What `heddle check` puts on PYTHONPATH. Python may leave a compiled copy there.
heddlepythondir = $(prefix)/libexec/heddle/python
dist_heddlepython_DATA = tools/heddle/sitecustomize.py
staged += stage/libexec/heddle/python/sitecustomize.py
uninstall_steps += uninstall-compiled-python
stage/libexec/heddle/python/sitecustomize.py: tools/heddle/sitecustomize.py
	$(AM_V_GEN)install -D -m 644 $< $@
uninstall-compiled-python:
	rm -rf "$(DESTDIR)$(heddlepythondir)/__pycache__"

heddlepathdir = $(prefix)/libexec/heddle/bin
heddlepath_PROGRAMS = stage/libexec/heddle/bin/nvidia-smi
stage_libexec_heddle_bin_nvidia_smi_SOURCES = \
	tools/nvidia-smi/facts.c \
	tools/nvidia-smi/main.c \
	tools/nvidia-smi/query.c \
	tools/nvidia-smi/report.c \
	tools/nvidia-smi/smi.h \
	tools/nvidia-smi/tables.c
stage_libexec_heddle_bin_nvidia_smi_LDFLAGS = -Wl,-rpath,'$$ORIGIN/../../../lib/heddle'
stage_libexec_heddle_bin_nvidia_smi_LDADD = stage/lib/heddle/libnvidia-ml.so.1 $(libheddle)

include packaging/local.mk
