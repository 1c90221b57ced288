graph_suites = tests/graph/build tests/graph/capture tests/graph/update
tests_graph_build_LDADD = $(runtime_ldadd)
tests_graph_capture_SOURCES = tests/graph/capture.c tests/driver/mixer.c
tests_graph_capture_LDADD = $(runtime_ldadd)
tests_graph_update_LDADD = $(runtime_ldadd)
tests_graph_workloads_LDADD = $(libcuda) @STAGE_RPATH@

check_PROGRAMS += $(graph_suites) tests/graph/workloads
TESTS += $(graph_suites) tests/graph/conditional.cu tests/graph/growth.sh
EXTRA_DIST += tests/graph/conditional.cu tests/graph/growth.sh tests/graph/support.h
