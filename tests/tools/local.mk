tool_tests = tests/tools/builds.sh tests/tools/clients.sh tests/tools/guest.sh tests/tools/heddle.sh \
	tests/tools/installed.sh tests/tools/interface.sh tests/tools/layers.sh tests/tools/ptxas.sh \
	tests/tools/smi.sh tests/tools/trial.sh
TESTS += $(tool_tests) tests/tools/nvml
EXTRA_DIST += $(tool_tests) tests/tools/guest_program.cu tests/tools/interface tests/tools/project

check_PROGRAMS += tests/tools/nvml
tests_tools_nvml_SOURCES = tests/tools/nvml.c
tests_tools_nvml_LDADD = stage/lib/heddle/libnvidia-ml.so.1 stage/lib/heddle/libcuda.so.1 \
	$(suite_ldadd)

check_PROGRAMS += tests/tools/hold-memory
tests_tools_hold_memory_SOURCES = tests/tools/hold_memory.c
tests_tools_hold_memory_LDADD = stage/lib/heddle/libcuda.so.1 $(libheddle) @STAGE_RPATH@
