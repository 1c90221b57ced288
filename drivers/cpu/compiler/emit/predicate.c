/* Varying predicates that scalar code can compute, as masks. If i counts up from `base` across
 * the warp and n is uniform, the lanes with i < n are the lowest n - base. That is quicker to
 * branch on than a vector comparison, and leaves no vector to keep across a barrier. */
#include "drivers/cpu/compiler/emit/emit.h"

/* Whether each group counts up by one from its base, and cannot wrap on the way. */
static bool counts_up(const hd_shape *shape, uint32_t group)
{
    if (!hd_shape_is_regular(shape) || shape->wraps || shape->bits != 32 || shape->group < group)
        return false;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        if (lane % group && hd_shape_offset(shape, lane) != hd_shape_offset(shape, lane - 1) + 1)
            return false;
    uint64_t low = hd_low_bits(HD_MIN(shape->known_bits, shape->bits - 1u));
    for (uint32_t first = 0; first < HD_WARP_SIZE; first += group)
        if ((hd_shape_lane_bits(shape, first) & low) + group - 1 > low)
            return false;
    return true;
}

/* The lanes n of one group, as an i64, for which n < limit. */
static hd_ref lanes_below(hd_emitter *e, hd_ref limit, uint32_t group)
{
    limit = hd_intrinsic(e, "llvm.smax", (hd_ref[]){limit, hd_constant(e->i64, 0)}, 2);
    limit = hd_intrinsic(e, "llvm.smin", (hd_ref[]){limit, hd_constant(e->i64, group)}, 2);
    return hd_binary_const(e, LLVMSub, hd_binary(e, LLVMShl, hd_constant(e->i64, 1), limit), 1);
}

/* `counter` is the operand that counts up; the other is the same in the group. */
static hd_ref compare_group(hd_emitter *e, const hd_ir_inst *inst, int counter, uint32_t first,
                            uint32_t group)
{
    bool is_signed = inst->op == HD_IR_SLT || inst->op == HD_IR_SLE;
    hd_ref base = LLVMBuildIntCast2(e->b, hd_base_at(e, inst->operands[counter], first), e->i64,
                                    is_signed, "");
    hd_ref bound = LLVMBuildIntCast2(e->b, hd_base_at(e, inst->operands[!counter], first), e->i64,
                                     is_signed, "");
    hd_ref gap = hd_binary(e, LLVMSub, bound, base), lanes;
    bool inverted = counter;
    if (inst->op == HD_IR_EQ || inst->op == HD_IR_NE) {
        lanes =
            hd_select(e, hd_compare_const(e, LLVMIntULT, gap, group),
                      hd_binary(e, LLVMShl, hd_constant(e->i64, 1), gap), hd_constant(e->i64, 0));
        inverted = inst->op == HD_IR_NE;
    } else {
        /* bound < x is the opposite of x <= bound. */
        bool or_equal = (inst->op == HD_IR_ULE || inst->op == HD_IR_SLE) != inverted;
        lanes = lanes_below(e, hd_binary_const(e, LLVMAdd, gap, or_equal), group);
    }
    lanes = LLVMBuildTrunc(e->b, lanes, e->i32, "");
    return inverted ? hd_binary_const(e, LLVMXor, lanes, hd_low_bits(group)) : lanes;
}

/* Tries the whole warp, then its two halves. With more groups, a vector comparison is shorter. */
static hd_ref compare_counter(hd_emitter *e, const hd_ir_inst *inst)
{
    for (uint32_t group = HD_WARP_SIZE; group >= HD_WARP_SIZE / 2; group /= 2) {
        for (int counter = 0; counter < 2; counter++) {
            if (!counts_up(hd_shape_of(e, inst->operands[counter]), group) ||
                hd_shape_flat_group(hd_shape_of(e, inst->operands[!counter])) < group)
                continue;
            hd_ref mask = compare_group(e, inst, counter, 0, group);
            if (group < HD_WARP_SIZE)
                mask = hd_binary(e, LLVMOr, mask,
                                 hd_binary_const(e, LLVMShl,
                                                 compare_group(e, inst, counter, group, group),
                                                 group));
            return mask;
        }
    }
    return NULL;
}

static bool is_at_hand_as_mask(hd_emitter *e, const hd_ir_inst *predicate)
{
    return hd_map_get(&e->masks, (uintptr_t)hd_vector_of(e, predicate)) != NULL;
}

hd_ref hd_predicate_as_mask(hd_emitter *e, const hd_ir_inst *inst)
{
    hd_ir_inst *const *in = inst->operands;
    if (inst->op >= HD_IR_EQ && inst->op <= HD_IR_SLE)
        return compare_counter(e, inst);
    if (inst->op != HD_IR_AND && inst->op != HD_IR_OR && inst->op != HD_IR_XOR)
        return NULL;
    bool first = is_at_hand_as_mask(e, in[0]), second = is_at_hand_as_mask(e, in[1]);
    /* Logic on predicates is done on masks if both operands were made from masks, or one was and
     * the other is a constant. Without mask registers one such operand is enough, since a vector
     * becomes a mask more cheaply than the reverse. */
    bool one_is_enough = !e->target->mask_registers && in[1]->op != HD_IR_CONST;
    if (one_is_enough ? !first && !second : !first || (!second && in[1]->op != HD_IR_CONST))
        return NULL;
    return hd_operation(e, inst->op, HD_IR_I32, 0,
                        (hd_ref[]){hd_true_lanes(e, in[0]), hd_true_lanes(e, in[1])});
}
