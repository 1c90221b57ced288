check_LIBRARIES += tests/runtime/libsupport.a
tests_runtime_libsupport_a_SOURCES = tests/runtime/support.c tests/runtime/support.h
runtime_ldadd = tests/runtime/libsupport.a $(libcudart) stage/lib/heddle/libcuda.so.1 $(suite_ldadd)

runtime_suites = tests/runtime/cuda12 tests/runtime/device tests/runtime/lifetime \
	tests/runtime/memory tests/runtime/ordering tests/runtime/stream
tests_runtime_cuda12_LDADD = $(runtime_ldadd)
tests_runtime_device_LDADD = $(runtime_ldadd)
tests_runtime_lifetime_LDADD = $(runtime_ldadd)
tests_runtime_memory_LDADD = $(runtime_ldadd)
tests_runtime_ordering_LDADD = $(runtime_ldadd)
tests_runtime_stream_LDADD = $(runtime_ldadd)
EXTRA_tests_runtime_cuda12_DEPENDENCIES = stage/lib/heddle/libcudart.so.12

runtime_scripts = tests/runtime/abi.sh tests/runtime/halo.cu tests/runtime/registration.cu \
	tests/runtime/parts.sh tests/runtime/startup.cu
check_PROGRAMS += $(runtime_suites)
TESTS += $(runtime_suites) $(runtime_scripts)
EXTRA_DIST += $(runtime_scripts)
