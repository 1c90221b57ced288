arch_tests = tests/arch/host.sh tests/arch/unknown.sh
TESTS += $(arch_tests)
EXTRA_DIST += $(arch_tests) $(wildcard $(srcdir)/tests/arch/*/*)
