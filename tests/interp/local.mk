check_PROGRAMS += tests/interp/control tests/interp/differential
TESTS += tests/interp/control tests/interp/differential
tests_interp_control_SOURCES = tests/interp/control.c tests/interp/launch.c tests/interp/launch.h
tests_interp_control_LDADD = $(suite_ldadd)
tests_interp_differential_SOURCES = tests/interp/differential.c tests/interp/launch.c
tests_interp_differential_LDADD = $(suite_ldadd)
