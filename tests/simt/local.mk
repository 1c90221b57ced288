check_PROGRAMS += tests/simt/scheduler
tests_simt_scheduler_SOURCES = \
	tests/simt/barriers.c \
	tests/simt/faults.c \
	tests/simt/fixture.c \
	tests/simt/fixture.h \
	tests/simt/grids.c \
	tests/simt/helpers.c \
	tests/simt/splits.c
tests_simt_scheduler_LDADD = $(suite_ldadd)
TESTS += tests/simt/scheduler
