check_LIBRARIES += tests/runtime/libsupport.a
tests_runtime_libsupport_a_SOURCES = tests/runtime/support.c tests/runtime/support.h
runtime_ldadd = tests/runtime/libsupport.a $(libcudart) stage/lib/heddle/libcuda.so.1 $(suite_ldadd)

runtime_suites = tests/runtime/cuda12 tests/runtime/device tests/runtime/hollow tests/runtime/lifetime \
	tests/runtime/loading tests/runtime/memory tests/runtime/omission tests/runtime/ordering tests/runtime/stream
tests_runtime_cuda12_LDADD = $(runtime_ldadd)
tests_runtime_device_LDADD = $(runtime_ldadd)
tests_runtime_lifetime_LDADD = $(runtime_ldadd)
tests_runtime_memory_LDADD = $(runtime_ldadd)
tests_runtime_ordering_LDADD = $(runtime_ldadd)
tests_runtime_stream_LDADD = $(runtime_ldadd)
EXTRA_tests_runtime_cuda12_DEPENDENCIES = stage/lib/heddle/libcudart.so.12

registering_sources = tests/runtime/registering.c tests/runtime/registering.h $(ptx_fatbin_sources)
tests_runtime_hollow_SOURCES = tests/runtime/hollow.c $(registering_sources)
tests_runtime_hollow_LDADD = $(runtime_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)
tests_runtime_loading_SOURCES = tests/runtime/loading.c $(registering_sources)
tests_runtime_loading_LDADD = $(runtime_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)
tests_runtime_omission_SOURCES = tests/runtime/omission.c $(registering_sources)
tests_runtime_omission_LDADD = $(runtime_ldadd) $(ZSTD_LIBS) $(LZ4_LIBS)

check_PROGRAMS += tests/runtime/measure_loading
tests_runtime_measure_loading_SOURCES = tests/runtime/measure_loading.c $(registering_sources)
tests_runtime_measure_loading_LDADD = $(libcudart) $(libheddle) $(ZSTD_LIBS) $(LZ4_LIBS) @STAGE_RPATH@

.PHONY: bench-loading
bench-loading: all
	$(MAKE) $(AM_MAKEFLAGS) tests/runtime/measure_loading
	tests/runtime/measure_loading

runtime_scripts = tests/runtime/unmarked.sh tests/runtime/abi.sh tests/runtime/halo.cu tests/runtime/registration.cu \
	tests/runtime/parts.sh tests/runtime/startup.cu tests/runtime/clusters.cu
check_PROGRAMS += $(runtime_suites)
TESTS += $(runtime_suites) $(runtime_scripts)
EXTRA_DIST += $(runtime_scripts)
