check_PROGRAMS += tests/ir/ir
TESTS += tests/ir/ir
tests_ir_ir_LDADD = $(suite_ldadd)
