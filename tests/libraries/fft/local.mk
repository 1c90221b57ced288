check_LIBRARIES += tests/libraries/fft/libreference.a
tests_libraries_fft_libreference_a_SOURCES = \
	tests/libraries/fft/reference.c tests/libraries/fft/reference.h
fft_suite_ldadd = tests/libraries/fft/libreference.a $(libcufft) $(library_suite_ldadd)

fft_suites = tests/libraries/fft/devices tests/libraries/fft/plans tests/libraries/fft/transforms
tests_libraries_fft_devices_LDADD = $(fft_suite_ldadd)
tests_libraries_fft_plans_LDADD = $(fft_suite_ldadd)
EXTRA_tests_libraries_fft_plans_DEPENDENCIES = stage/lib/heddle/libcufft.so.11
tests_libraries_fft_transforms_LDADD = $(fft_suite_ldadd) $(FFTW_LIBS)

check_PROGRAMS += $(fft_suites)
TESTS += $(fft_suites) tests/libraries/fft/callbacks.cu tests/libraries/fft/lto.cu
EXTRA_DIST += tests/libraries/fft/callbacks.cu tests/libraries/fft/lto.cu
