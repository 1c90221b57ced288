check_PROGRAMS += tests/util/util
TESTS += tests/util/util
tests_util_util_SOURCES = tests/util/util.c
tests_util_util_LDADD = $(suite_ldadd)
