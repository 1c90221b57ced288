pass_tests = tests/passes/catalog.sh \
	tests/passes/counters.ir \
	tests/passes/dead-code.ir \
	tests/passes/guards.ir \
	tests/passes/inline.ir \
	tests/passes/inline_budget.sh \
	tests/passes/local-memory.ir \
	tests/passes/loops.ir \
	tests/passes/optimize-again.ir \
	tests/passes/optimize.ir \
	tests/passes/order.ir \
	tests/passes/pack.ir \
	tests/passes/plan-control.ir \
	tests/passes/plan-polling.ir \
	tests/passes/plan-shapes.ir \
	tests/passes/reducible.ir \
	tests/passes/signs.ir \
	tests/passes/simplify.ir \
	tests/passes/specialize.ir \
	tests/passes/ssa.ir \
	tests/passes/tidy-graph.ir
TESTS += $(pass_tests)
EXTRA_DIST += $(pass_tests)
