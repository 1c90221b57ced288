jit_sources += \
	drivers/cpu/compiler/compile.c \
	drivers/cpu/compiler/compile.h \
	drivers/cpu/compiler/emit/access.h \
	drivers/cpu/compiler/emit/address.c \
	drivers/cpu/compiler/emit/arithmetic.c \
	drivers/cpu/compiler/emit/atomic.c \
	drivers/cpu/compiler/emit/basics.c \
	drivers/cpu/compiler/emit/call.c \
	drivers/cpu/compiler/emit/control.c \
	drivers/cpu/compiler/emit/debug.c \
	drivers/cpu/compiler/emit/emit.h \
	drivers/cpu/compiler/emit/guard.c \
	drivers/cpu/compiler/emit/guard_groups.c \
	drivers/cpu/compiler/emit/memory.c \
	drivers/cpu/compiler/emit/module.c \
	drivers/cpu/compiler/emit/ordering.c \
	drivers/cpu/compiler/emit/predicate.c \
	drivers/cpu/compiler/emit/scattered.c \
	drivers/cpu/compiler/emit/signature.c \
	drivers/cpu/compiler/emit/spans.c \
	drivers/cpu/compiler/emit/value.c \
	drivers/cpu/compiler/emit/warp.c \
	drivers/cpu/compiler/frames.c \
	drivers/cpu/compiler/frames.h \
	drivers/cpu/compiler/link.c \
	drivers/cpu/compiler/main.c \
	drivers/cpu/compiler/passes/counters.c \
	drivers/cpu/compiler/passes/guards.c \
	drivers/cpu/compiler/passes/inline.c \
	drivers/cpu/compiler/passes/local_memory.c \
	drivers/cpu/compiler/passes/loops.c \
	drivers/cpu/compiler/passes/pack_accesses.c \
	drivers/cpu/compiler/passes/passes.h \
	drivers/cpu/compiler/passes/pipeline.c \
	drivers/cpu/compiler/passes/reducible.c \
	drivers/cpu/compiler/passes/signs.c \
	drivers/cpu/compiler/passes/simplify.c \
	drivers/cpu/compiler/passes/specialize.c \
	drivers/cpu/compiler/passes/tidy_graph.c \
	drivers/cpu/compiler/plan/plan.c \
	drivers/cpu/compiler/plan/plan.h \
	drivers/cpu/compiler/plan/polling.c \
	drivers/cpu/compiler/plan/print.c \
	drivers/cpu/compiler/plan/shape.c \
	drivers/cpu/compiler/plan/shape.h \
	drivers/cpu/compiler/serve.c \
	drivers/cpu/compiler/target/target.h

# Links into the architecture's folder, which is found by its name.
nodist_stage_lib_heddle_heddle_jit_SOURCES = \
	drivers/cpu/compiler/target/host/code.c \
	drivers/cpu/compiler/target/host/processor.c
EXTRA_DIST += $(wildcard $(srcdir)/drivers/cpu/compiler/target/*/*.c)

# A rule of its own, since Automake would link a program with one C++ source by the C++ compiler,
# which knows nothing of CC's sanitizers.
jit_option = drivers/cpu/compiler/frames_option
$(jit_option).o: $(srcdir)/$(jit_option).cc config.h
	$(AM_V_GEN)$(MKDIR_P) $(@D) && \
	$(HOST_CXX) $(LLVM_CFLAGS) $(LLVM_CXXFLAGS) -O1 -fPIC -Wall -Wextra $(WERROR) -c -o $@ $<
EXTRA_DIST += $(jit_option).cc
CLEANFILES += $(jit_option).o
