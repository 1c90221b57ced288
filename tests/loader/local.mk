loader_tests = tests/loader/bystanders.sh tests/loader/libraries.sh \
	tests/loader/messages.sh tests/loader/static_runtime.sh
TESTS += $(loader_tests)
EXTRA_DIST += $(loader_tests) tests/loader/static
