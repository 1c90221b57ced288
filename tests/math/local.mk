math_tests = tests/math/library.cu tests/math/intrinsics.cu tests/math/narrow.cu tests/math/fast.cu
TESTS += $(math_tests)
EXTRA_DIST += $(math_tests) tests/math/accuracy.cuh
