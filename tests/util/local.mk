check_PROGRAMS += tests/util/util
TESTS += tests/util/util
tests_util_util_SOURCES = tests/util/util.c
tests_util_util_LDADD = $(suite_ldadd)

check_PROGRAMS += tests/util/host
TESTS += tests/util/host
tests_util_host_SOURCES = tests/util/host.c
tests_util_host_LDADD = $(suite_ldadd)

check_PROGRAMS += tests/util/process
TESTS += tests/util/process
tests_util_process_SOURCES = tests/util/process.c
tests_util_process_LDADD = $(suite_ldadd)
