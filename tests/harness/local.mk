EXTRA_DIST += tests/harness/check.cuh tests/harness/child.cuh tests/harness/run-program \
	tests/harness/tap.sh

mostlyclean-local:
	rm -rf programs
EXTRA_DIST += .ci dev examples scripts
