compiler_tests = \
	tests/compiler/ascend.cu \
	tests/compiler/asynchronous.cu \
	tests/compiler/builds.sh \
	tests/compiler/cluster_groups.cu \
	tests/compiler/command-line.sh \
	tests/compiler/grid_constant.cu \
	tests/compiler/groups.cu \
	tests/compiler/intrinsics.cu \
	tests/compiler/lenient.cu \
	tests/compiler/new_intrinsics.cu \
	tests/compiler/nvrtc.cu \
	tests/compiler/nvrtc_sources.cu \
	tests/compiler/old_target.cu \
	tests/compiler/register_flag.cu \
	tests/compiler/registers.cu \
	tests/compiler/separate.cu \
	tests/compiler/targets.sh \
	tests/compiler/thrust.cu
TESTS += $(compiler_tests)
EXTRA_DIST += $(compiler_tests) tests/compiler/separate_part.cu
