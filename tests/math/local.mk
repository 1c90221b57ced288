math_tests = tests/math/library.cu tests/math/intrinsics.cu
TESTS += $(math_tests)
EXTRA_DIST += $(math_tests) tests/math/accuracy.cuh
