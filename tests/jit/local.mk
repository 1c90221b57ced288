jit_tests = tests/jit/faults.cu tests/jit/cache.sh tests/jit/plans.sh tests/jit/targets.sh
TESTS += $(jit_tests)
EXTRA_DIST += $(jit_tests) tests/jit/host.cu tests/jit/kernels.cu
