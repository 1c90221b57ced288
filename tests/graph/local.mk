graph_suites = tests/graph/build tests/graph/capture tests/graph/update
tests_graph_build_LDADD = $(runtime_ldadd)
tests_graph_capture_LDADD = $(runtime_ldadd)
tests_graph_update_LDADD = $(runtime_ldadd)

check_PROGRAMS += $(graph_suites)
TESTS += $(graph_suites) tests/graph/conditional.cu
EXTRA_DIST += tests/graph/conditional.cu tests/graph/support.h
