# Every test speaks TAP. A Check suite is a program, a .cu file is a self-checking CUDA program, a
# .ir file has a compiler pass's cases, and a .sh file is a script.
TEST_EXTENSIONS = .cu .ir .sh
tap_driver = env AM_TAP_AWK='$(AWK)' $(SHELL) $(top_srcdir)/build-aux/tap-driver.sh
LOG_DRIVER = $(tap_driver)
CU_LOG_DRIVER = $(tap_driver)
IR_LOG_DRIVER = $(tap_driver)
SH_LOG_DRIVER = $(tap_driver)
CU_LOG_COMPILER = bash $(srcdir)/tests/harness/run-program
IR_LOG_COMPILER = bash $(srcdir)/tests/harness/run-pass
SH_LOG_COMPILER = bash
AM_TESTS_ENVIRONMENT = \
	export HEDDLE_TEST_SOURCE='$(abs_srcdir)' HEDDLE_TEST_BUILD='$(abs_builddir)' \
	HEDDLE_CACHE_DIR='$(abs_builddir)/stage/cache' PATH='$(abs_builddir)/stage/bin':"$$PATH";

# A suite defines hd_test_suite() and links $(suite_ldadd).
check_LIBRARIES = tests/harness/libsuite.a
tests_harness_libsuite_a_SOURCES = tests/harness/suite.c tests/harness/suite.h
suite_ldadd = tests/harness/libsuite.a $(libheddle) $(CHECK_LIBS) @STAGE_RPATH@

include tests/harness/local.mk
include tests/arch/local.mk
include tests/util/local.mk
include tests/ir/local.mk
include tests/ptx/local.mk
include tests/simt/local.mk
include tests/interp/local.mk
include tests/native/local.mk
include tests/passes/local.mk
include tests/jit/local.mk
include tests/confinement/local.mk
include tests/driver/local.mk
include tests/runtime/local.mk
include tests/graph/local.mk
include tests/libraries/local.mk
include tests/programs/local.mk
include tests/compiler/local.mk
include tests/math/local.mk
include tests/texture/local.mk
include tests/matrix/local.mk
include tests/bulk/local.mk
include tests/sim/local.mk
include tests/loader/local.mk
include tests/tools/local.mk
include tests/manual/local.mk
include tests/clients/local.mk
