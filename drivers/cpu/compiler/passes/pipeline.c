/* The order of the passes. Each has a row in docs/architecture.md and a file in tests/passes. */
#include "drivers/cpu/compiler/passes/passes.h"

#include <string.h>

enum { MOST_ROUNDS = 8 };

typedef struct pass {
    const char *name;
    void (*on_function)(hd_ir_function *function);
    void (*on_function_for_shape)(hd_ir_function *function, const hd_jit_shape *shape);
    void (*on_program)(hd_ir_program *program, const hd_jit_shape *shape);
} pass;

static void inline_calls(hd_ir_program *program, const hd_jit_shape *shape)
{
    (void)shape;
    hd_jit_inline(program);
}

/* Each part makes work for the others: a folded branch leaves a phi with one operand, whose
 * removal may make another branch constant. Stopping early costs only speed. */
static void simplify_and_tidy(hd_ir_function *function, bool spaces_are_fixed)
{
    bool changed = true;
    hd_ir_remove_dead_code(function);
    for (int round = 0; changed && round < MOST_ROUNDS; round++) {
        changed = hd_jit_simplify(function, spaces_are_fixed);
        hd_ir_remove_dead_code(function);
        changed |= hd_jit_tidy_graph(function);
    }
}

static void optimize(hd_ir_function *function)
{
    simplify_and_tidy(function, false);
}

static void optimize_again(hd_ir_function *function)
{
    simplify_and_tidy(function, true);
}

static const pass pipeline[] = {
    {"reducible", .on_function = hd_jit_make_reducible},
    {"inline", .on_program = inline_calls},
    {"specialize", .on_function_for_shape = hd_jit_specialize},
    {"ssa", .on_function = hd_ir_to_ssa},
    {"optimize", .on_function = optimize},
    {"signs", .on_function_for_shape = hd_jit_drop_signs},
    {"pack", .on_function = hd_jit_pack_accesses},
    {"guards", .on_program = hd_jit_insert_guards},
    {"local-memory", .on_program = hd_jit_place_local_memory},
    {"optimize-again", .on_function = optimize_again},
    {"loops", .on_function = hd_jit_canonicalize_loops},
    {"counters", .on_function = hd_jit_split_counters},
};

static void remove_dead_code(hd_ir_function *function)
{
    hd_ir_remove_dead_code(function);
}

static void simplify(hd_ir_function *function)
{
    hd_jit_simplify(function, false);
}

static void tidy_graph(hd_ir_function *function)
{
    hd_jit_tidy_graph(function);
}

/* Steps that the passes above take, named so that each can be run alone. */
static const pass parts[] = {
    {"order", .on_function = hd_ir_order_blocks},
    {"dead-code", .on_function = remove_dead_code},
    {"simplify", .on_function = simplify},
    {"tidy-graph", .on_function = tidy_graph},
};

/* The pipeline's passes, then the parts, then null. */
static const pass *pass_at(size_t index)
{
    if (index < HD_COUNT(pipeline))
        return &pipeline[index];
    index -= HD_COUNT(pipeline);
    return index < HD_COUNT(parts) ? &parts[index] : NULL;
}

/* Validating is cheap beside LLVM, and turns a fault in a pass into an interpreted kernel. */
static bool run(const pass *p, hd_ir_program *program, const hd_jit_shape *shape, hd_text *log)
{
    if (p->on_program)
        p->on_program(program, shape);
    for (uint32_t i = 0; p->on_function && i < program->functions.count; i++)
        p->on_function(program->functions.items[i]);
    for (uint32_t i = 0; p->on_function_for_shape && i < program->functions.count; i++)
        p->on_function_for_shape(program->functions.items[i], shape);
    if (hd_ir_validate(program, log))
        return true;
    hd_text_printf(log, "the IR is not valid after the pass '%s'\n", p->name);
    return false;
}

bool hd_jit_prepare(hd_ir_program *program, const hd_jit_shape *shape, hd_text *log)
{
    bool valid = hd_ir_validate(program, log);
    for (size_t i = 0; valid && i < HD_COUNT(pipeline); i++)
        valid = run(&pipeline[i], program, shape, log);
    for (uint32_t i = 0; valid && i < program->functions.count; i++)
        hd_ir_renumber(program->functions.items[i]);
    return valid;
}

void hd_jit_list_passes(hd_text *out)
{
    for (size_t i = 0; pass_at(i); i++)
        hd_text_printf(out, "%s\n", pass_at(i)->name);
}

bool hd_jit_run_pass(hd_ir_program *program, const hd_jit_shape *shape, const char *name,
                     hd_text *log)
{
    for (size_t i = 0; pass_at(i); i++)
        if (!strcmp(pass_at(i)->name, name))
            return hd_ir_validate(program, log) && run(pass_at(i), program, shape, log);
    hd_text_printf(log, "there is no pass '%s'; the passes are:\n", name);
    hd_jit_list_passes(log);
    return false;
}
