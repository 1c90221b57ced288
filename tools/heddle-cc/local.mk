bin_PROGRAMS += stage/bin/heddle-cc
stage_bin_heddle_cc_SOURCES = \
	tools/heddle-cc/attributes.c tools/heddle-cc/attributes.h \
	tools/heddle-cc/clang.c tools/heddle-cc/clang.h \
	tools/heddle-cc/constants.c tools/heddle-cc/constants.h \
	tools/heddle-cc/cuda.c \
	tools/heddle-cc/host.c \
	tools/heddle-cc/identity.c tools/heddle-cc/identity.h \
	tools/heddle-cc/image.c tools/heddle-cc/image.h \
	tools/heddle-cc/launch.c \
	tools/heddle-cc/libraries.c tools/heddle-cc/libraries.h \
	tools/heddle-cc/main.c \
	tools/heddle-cc/modules.c \
	tools/heddle-cc/openmp.c tools/heddle-cc/openmp.h \
	tools/heddle-cc/options.c tools/heddle-cc/options.def tools/heddle-cc/options.h \
	tools/heddle-cc/process.c tools/heddle-cc/process.h \
	tools/heddle-cc/prune.c tools/heddle-cc/repair.c tools/heddle-cc/repair.h \
	tools/heddle-cc/rewrite.c tools/heddle-cc/rewrite.h \
	tools/heddle-cc/separate.c tools/heddle-cc/separate.h \
	tools/heddle-cc/steps.h \
	tools/heddle-cc/support.c tools/heddle-cc/support.h \
	tools/heddle-cc/target.c tools/heddle-cc/target.h \
	tools/heddle-cc/tokens.c tools/heddle-cc/tokens.h \
	tools/heddle-cc/toolkit.c tools/heddle-cc/toolkit.h \
	tools/heddle-cc/usage.c \
	tools/heddle-cc/variables.c
stage_bin_heddle_cc_LDFLAGS = $(tool_ldflags)
stage_bin_heddle_cc_LDADD = $(libheddle) $(XXHASH_LIBS) -ldl
