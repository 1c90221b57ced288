TESTS += tests/jit/plans.sh tests/jit/cache.sh
EXTRA_DIST += tests/jit/plans.sh tests/jit/cache.sh tests/jit/kernels.cu tests/jit/host.cu
