jit_scripts = tests/jit/cache.sh tests/jit/plans.sh tests/jit/targets.sh
TESTS += $(jit_scripts)
EXTRA_DIST += $(jit_scripts) tests/jit/host.cu tests/jit/kernels.cu
