# A library's suites link it, and then these.
check_LIBRARIES += tests/libraries/libsupport.a
tests_libraries_libsupport_a_SOURCES = tests/libraries/support.c tests/libraries/support.h
library_suite_ldadd = tests/libraries/libsupport.a $(library_common) $(runtime_ldadd) -lm

library_scripts = tests/libraries/abi.sh tests/libraries/programs.sh
TESTS += $(library_scripts)
EXTRA_DIST += $(library_scripts) tests/libraries/neighbour.c tests/libraries/common/project

include tests/libraries/common/local.mk
include tests/libraries/blas/local.mk
include tests/libraries/blas_lt/local.mk
include tests/libraries/dnn/local.mk
include tests/libraries/fft/local.mk
include tests/libraries/rand/local.mk
include tests/libraries/solver/local.mk
include tests/libraries/sparse/local.mk
include tests/libraries/nccl/local.mk
