check_PROGRAMS += tests/confinement/strays
confinement_tests = tests/confinement/helpers.cu tests/confinement/messages.sh
TESTS += tests/confinement/strays $(confinement_tests)
tests_confinement_strays_SOURCES = \
	tests/confinement/shapes.c \
	tests/confinement/shapes.h \
	tests/confinement/strays.c \
	$(ptx_device_sources)
tests_confinement_strays_LDADD = $(ptx_device_ldadd)
check_PROGRAMS += tests/confinement/windows
TESTS += tests/confinement/windows
tests_confinement_windows_SOURCES = tests/confinement/windows.c
tests_confinement_windows_LDADD = $(suite_ldadd)
EXTRA_DIST += $(confinement_tests) tests/confinement/mistakes.cu tests/confinement/wrapper.c
