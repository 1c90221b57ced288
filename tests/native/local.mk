TESTS += tests/native/modules.sh
EXTRA_DIST += \
	tests/native/host.c \
	tests/native/kernels.c \
	tests/native/kernels.h \
	tests/native/modules.sh
