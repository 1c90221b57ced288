check_PROGRAMS += tests/driver/driver
TESTS += tests/driver/driver tests/driver/occupancy.sh
tests_driver_driver_SOURCES = \
	tests/driver/cluster.c \
	tests/driver/cluster_graph.c \
	tests/driver/clustered.c \
	tests/driver/clustered.h \
	tests/driver/context.c \
	tests/driver/device.c \
	tests/driver/footprint.c \
	tests/driver/host_kernel.c \
	tests/driver/launch.c \
	tests/driver/lock.c \
	tests/driver/log.c \
	tests/driver/memory.c \
	tests/driver/mixer.c \
	tests/driver/mixer.h \
	tests/driver/module.c \
	tests/driver/pool.c \
	tests/driver/reach.c \
	tests/driver/resources.c \
	tests/driver/safety.c \
	tests/driver/sharing.c \
	tests/driver/stream.c \
	tests/driver/support.c \
	tests/driver/support.h \
	$(ptx_fatbin_sources)
tests_driver_driver_LDADD = $(libcuda) $(suite_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS) -ldl
EXTRA_DIST += tests/driver/kernels.ptx tests/driver/toolkit_occupancy.c tests/driver/occupancy.sh
