heddlelib_PROGRAMS += stage/lib/heddle/heddle-cpu.so
stage_lib_heddle_heddle_cpu_so_SOURCES = \
	drivers/cpu/cache.c \
	drivers/cpu/cache.h \
	drivers/cpu/client.c \
	drivers/cpu/client.h \
	drivers/cpu/driver.c \
	drivers/cpu/eviction.c \
	drivers/cpu/eviction.h \
	drivers/cpu/loader.c \
	drivers/cpu/loader.h \
	drivers/cpu/protocol.h \
	drivers/cpu/race.c \
	drivers/cpu/race.h \
	drivers/cpu/support.c \
	drivers/cpu/tiering.c \
	drivers/cpu/tiering.h \
	drivers/cpu/whole_warp.c
stage_lib_heddle_heddle_cpu_so_LDFLAGS = $(shared_ldflags) \
	-Wl,--version-script,$(srcdir)/drivers/cpu/cpu.map
stage_lib_heddle_heddle_cpu_so_LDADD = $(libheddle) $(XXHASH_LIBS) -ldl
EXTRA_DIST += drivers/cpu/cpu.map

heddlelib_PROGRAMS += stage/lib/heddle/heddle-jit
stage_lib_heddle_heddle_jit_SOURCES = drivers/cpu/protocol.c \
	drivers/cpu/compiler/compile.c \
	drivers/cpu/compiler/compile.h \
	drivers/cpu/compiler/counters.c \
	drivers/cpu/compiler/emit.h \
	drivers/cpu/compiler/emit_access.h \
	drivers/cpu/compiler/emit_address.c \
	drivers/cpu/compiler/emit_arithmetic.c \
	drivers/cpu/compiler/emit_atomic.c \
	drivers/cpu/compiler/emit_basics.c \
	drivers/cpu/compiler/emit_call.c \
	drivers/cpu/compiler/emit_control.c \
	drivers/cpu/compiler/emit_debug.c \
	drivers/cpu/compiler/emit_guard.c \
	drivers/cpu/compiler/emit_guard_groups.c \
	drivers/cpu/compiler/emit_memory.c \
	drivers/cpu/compiler/emit_module.c \
	drivers/cpu/compiler/emit_predicate.c \
	drivers/cpu/compiler/emit_scattered.c \
	drivers/cpu/compiler/emit_spans.c \
	drivers/cpu/compiler/emit_value.c \
	drivers/cpu/compiler/emit_warp.c \
	drivers/cpu/compiler/guards.c \
	drivers/cpu/compiler/inline.c \
	drivers/cpu/compiler/link.c \
	drivers/cpu/compiler/local_memory.c \
	drivers/cpu/compiler/loops.c \
	drivers/cpu/compiler/main.c \
	drivers/cpu/compiler/pack_accesses.c \
	drivers/cpu/compiler/passes.h \
	drivers/cpu/compiler/pipeline.c \
	drivers/cpu/compiler/plan.c \
	drivers/cpu/compiler/plan.h \
	drivers/cpu/compiler/polling.c \
	drivers/cpu/compiler/reducible.c \
	drivers/cpu/compiler/serve.c \
	drivers/cpu/compiler/shape.c \
	drivers/cpu/compiler/shape.h \
	drivers/cpu/compiler/signs.c \
	drivers/cpu/compiler/simplify.c \
	drivers/cpu/compiler/specialize.c \
	drivers/cpu/compiler/tidy_graph.c
stage_lib_heddle_heddle_jit_LDFLAGS = -Wl,-rpath,'$$ORIGIN'
stage_lib_heddle_heddle_jit_LDADD = $(libheddle) $(LLVM_LIBS) $(XXHASH_LIBS) -ldl -lm
