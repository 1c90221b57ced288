TESTS += tests/sim/findings.sh tests/sim/mishaps.sh tests/sim/occupancy.sh tests/sim/profile.sh
EXTRA_DIST += \
	tests/sim/bugs.cu \
	tests/sim/cases.cuh \
	tests/sim/common.sh \
	tests/sim/findings.sh \
	tests/sim/innocent.cu \
	tests/sim/measure_page.js \
	tests/sim/measured.cu \
	tests/sim/mishaps.sh \
	tests/sim/occupancy.sh \
	tests/sim/occupancy_reference.cpp \
	tests/sim/profile.sh \
	tests/sim/unruly.cu
