/* A plan as text: the IR, with what the analyses found in comments. */
#include "drivers/cpu/compiler/plan/plan.h"
#include "ir/names.h"

#include <inttypes.h>

static bool is_evenly_spaced(const hd_shape *shape)
{
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        if ((uint64_t)shape->offsets[lane] != lane % shape->group * (uint64_t)shape->offsets[1])
            return false;
    return true;
}

static void print_shape(const hd_shape *shape, hd_text *out)
{
    if (!hd_shape_is_regular(shape)) {
        hd_text_puts(out, "varying");
        return;
    }
    const bool linear = shape->offsets && is_evenly_spaced(shape);
    hd_text_puts(out, hd_shape_is_constant(shape) ? "constant"
                      : linear                    ? "linear"
                      : shape->offsets            ? "regular"
                                                  : "uniform");
    for (uint32_t lane = 0; shape->offsets && lane < (linear ? 3 : HD_WARP_SIZE); lane++)
        hd_text_printf(out, lane ? " %+" PRId64 : " %" PRId64, shape->offsets[lane]);
    hd_text_puts(out, linear ? " ..." : "");
    if (shape->group < HD_WARP_SIZE)
        hd_text_printf(out, " in groups of %u", shape->group);
    hd_text_puts(out, shape->wraps ? ", may wrap" : "");
}

static void print_function(const hd_function_plan *plan, hd_text *out)
{
    static const char *const polling[] = {[HD_POLLING_NEVER] = "",
                                          [HD_POLLING_POSSIBLY] = " polls rarely",
                                          [HD_POLLING_LIKELY] = " polls"};
    hd_text_printf(out, "function \"%s\"\n", plan->function->name);
    HD_IR_FOR_BLOCKS (block, plan->function) {
        const hd_block_plan *facts = &plan->blocks[block->index];
        hd_text_printf(out, "^%u: ;%s%s%s", block->index, facts->full ? " full" : "",
                       facts->diverges ? " diverges" : "", polling[facts->polling]);
        for (uint32_t i = 0; i < facts->frontier.count; i++)
            hd_text_printf(out, "%s ^%u", i ? "" : " lanes may wait at", facts->frontier.items[i]);
        HD_IR_FOR_INSTS (inst, block) {
            hd_text_puts(out, "\n    ");
            hd_ir_print_inst(inst, out);
            hd_text_puts(out, inst->type ? " ; " : "");
            if (inst->type)
                print_shape(&plan->shapes[inst->id], out);
        }
        hd_text_puts(out, "\n");
    }
}

void hd_jit_print_plan(const hd_plan *plan, hd_text *out)
{
    hd_text_printf(out, "; warps run %s%s%s\n", plan->waits ? "as fibers" : "in one loop",
                   plan->may_split ? ", and may split" : "",
                   plan->scalar ? ", or a thread at a time" : "");
    for (uint32_t i = 0; i < plan->program->functions.count; i++)
        if (!i || plan->functions[i].called)
            print_function(&plan->functions[i], out);
}
