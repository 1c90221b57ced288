kernel_programs = \
	tests/programs/addressing.cu \
	tests/programs/atomics.cu \
	tests/programs/barriers.cu \
	tests/programs/clusters.cu \
	tests/programs/control_flow.cu \
	tests/programs/corner_cases.cu \
	tests/programs/geometry.cu \
	tests/programs/language.cu \
	tests/programs/pacing.cu \
	tests/programs/progress.cu \
	tests/programs/toolkit_libraries.cu \
	tests/programs/warp_operations.cu
TESTS += $(kernel_programs) tests/programs/compare_engines
EXTRA_DIST += $(kernel_programs)

check_PROGRAMS += tests/programs/compare_engines
tests_programs_compare_engines_SOURCES = \
	tests/programs/generator/cluster.c \
	tests/programs/generator/compare_engines.c \
	tests/programs/generator/control.c \
	tests/programs/generator/engine.c tests/programs/generator/engine.h \
	tests/programs/generator/generator.h \
	tests/programs/generator/kernel.c tests/programs/generator/kernel.h \
	tests/programs/generator/meeting.c \
	tests/programs/generator/memory.c \
	tests/programs/generator/text.c \
	tests/programs/generator/values.c
tests_programs_compare_engines_LDADD = stage/lib/heddle/libcuda.so.1 $(libheddle) $(XXHASH_LIBS) \
	@STAGE_RPATH@
