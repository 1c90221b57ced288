# Checks over other people's packages. Only ./dev test --clients runs them.
EXTRA_DIST += tests/clients
