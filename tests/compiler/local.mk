compiler_tests = \
	tests/compiler/ascend.cu \
	tests/compiler/asynchronous.cu \
	tests/compiler/builds.sh \
	tests/compiler/command-line.sh \
	tests/compiler/groups.cu \
	tests/compiler/intrinsics.cu \
	tests/compiler/lenient.cu \
	tests/compiler/nvrtc.cu \
	tests/compiler/register_flag.cu \
	tests/compiler/registers.cu \
	tests/compiler/separate.cu \
	tests/compiler/thrust.cu
TESTS += $(compiler_tests)
EXTRA_DIST += $(compiler_tests) tests/compiler/separate_part.cu
