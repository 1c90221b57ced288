texture_tests = tests/texture/sampling.cu tests/texture/references.cu tests/texture/samplers.cu
TESTS += $(texture_tests)
EXTRA_DIST += $(texture_tests) tests/texture/texture.cuh
