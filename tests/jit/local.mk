jit_tests = tests/jit/cache.sh tests/jit/extremes.sh tests/jit/faults.cu tests/jit/plans.sh \
	tests/jit/shortcuts.cu tests/jit/split_warp.cu tests/jit/targets.sh tests/jit/warm.sh
jit_tests += tests/jit/ordering.sh tests/jit/stack.sh
TESTS += $(jit_tests)
EXTRA_DIST += $(jit_tests) tests/jit/dying_writer.c tests/jit/extreme.cu tests/jit/host.cu \
	tests/jit/kernels.cu tests/jit/plugin.cu tests/jit/warm.c
