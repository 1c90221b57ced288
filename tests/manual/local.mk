TESTS += tests/manual/examples.sh tests/manual/pages.sh
EXTRA_DIST += tests/manual/examples.sh tests/manual/pages.sh
