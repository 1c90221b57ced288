# See docs/libraries.md. A library adds its files to `libraries`, and links with `library_ldflags`.
libraries =
heddlelib_PROGRAMS += $(libraries)
noinst_LIBRARIES = $(library_common)
EXTRA_DIST += lib/libraries/libraries.def lib/libraries/list

library_ldflags = $(cudart_ldflags) -Wl,-soname,$(@F) -Wl,-z,defs -Wl,--no-undefined-version \
	-Wl,--version-script,lib/libraries/$(@F).map
library_ldadd = $(library_common) $(libcuda) $(libheddle) -lm

include lib/libraries/common/local.mk
include lib/libraries/algebra/local.mk
include lib/libraries/blas/local.mk
include lib/libraries/blas_lt/local.mk
include lib/libraries/dnn/local.mk
include lib/libraries/fft/local.mk
include lib/libraries/rand/local.mk
include lib/libraries/solver/local.mk
include lib/libraries/sparse/local.mk
include lib/libraries/nccl/local.mk

# Every symbol has its library's soname as its version, except in NCCL, which has none.
library_maps = $(libraries:stage/lib/heddle/%=lib/libraries/%.map)
CLEANFILES += $(library_maps)
$(libraries): stage/lib/heddle/%: lib/libraries/%.map
$(library_maps): lib/libraries/%.map: $(wildcard $(srcdir)/lib/libraries/*/*.def)
	$(AM_V_GEN)CC='$(CC)' $(SHELL) $(srcdir)/lib/libraries/list $(firstword $(subst ., ,$(*:lib%=%))) >$@.calls
	$(AM_V_at){ echo '$(filter-out libnccl%,$*) { global:'; sed 's/ .*/;/' $@.calls; echo 'local: *; };'; } >$@
	$(AM_V_at)rm $@.calls
