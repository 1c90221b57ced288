include lib/arch/local.mk
include lib/util/local.mk
include lib/image/local.mk
include lib/ir/local.mk
include lib/ptx/local.mk
include lib/ptx/math/local.mk
include lib/ptx/matrix/local.mk
include lib/ptx/texture/local.mk
include lib/model/local.mk
include lib/simt/local.mk
include lib/device/local.mk
include lib/interp/local.mk
include lib/core/base/local.mk
include lib/core/queue/local.mk
include lib/core/memory/local.mk
include lib/core/program/local.mk
include lib/core/work/local.mk
include lib/core/graph/local.mk
include lib/core/driver/local.mk

heddlelib_PROGRAMS += stage/lib/heddle/libheddle.so
stage_lib_heddle_libheddle_so_SOURCES = $(heddle_sources)
stage_lib_heddle_libheddle_so_LDFLAGS = $(shared_ldflags) -Wl,-soname,libheddle.so \
	-Wl,--version-script,$(srcdir)/lib/libheddle.map
stage_lib_heddle_libheddle_so_LDADD = $(FFI_LIBS) $(ZSTD_LIBS) $(LZ4_LIBS) $(XXHASH_LIBS) \
	$(SLEEF_LIBS) -ldl -lm
EXTRA_DIST += lib/libheddle.map

cuda_sources =
cudart_sources =
include lib/cuda/graph/local.mk
include lib/cuda/texture/local.mk
include lib/cuda/local.mk
include lib/cudart/texture/local.mk
include lib/cudart/local.mk
include lib/nvrtc/local.mk
include lib/nvjitlink/local.mk
include lib/nvml/local.mk
include lib/loader/local.mk
include lib/libraries/local.mk
