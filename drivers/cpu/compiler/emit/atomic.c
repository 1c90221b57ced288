/* Atomics. A block has one host thread, so those on shared memory need no lock. */
#include "drivers/cpu/compiler/emit/emit.h"

/* The associative operations on integers. */
static const struct {
    const char *reduction;
    hd_ir_op op;
    LLVMAtomicRMWBinOp locked;
} associative[] = {
    [HD_IR_COMBINE_ADD] = {"llvm.vector.reduce.add", HD_IR_ADD, LLVMAtomicRMWBinOpAdd},
    [HD_IR_COMBINE_UMIN] = {"llvm.vector.reduce.umin", HD_IR_UMIN, LLVMAtomicRMWBinOpUMin},
    [HD_IR_COMBINE_UMAX] = {"llvm.vector.reduce.umax", HD_IR_UMAX, LLVMAtomicRMWBinOpUMax},
    [HD_IR_COMBINE_SMIN] = {"llvm.vector.reduce.smin", HD_IR_SMIN, LLVMAtomicRMWBinOpMin},
    [HD_IR_COMBINE_SMAX] = {"llvm.vector.reduce.smax", HD_IR_SMAX, LLVMAtomicRMWBinOpMax},
    [HD_IR_COMBINE_AND] = {"llvm.vector.reduce.and", HD_IR_AND, LLVMAtomicRMWBinOpAnd},
    [HD_IR_COMBINE_OR] = {"llvm.vector.reduce.or", HD_IR_OR, LLVMAtomicRMWBinOpOr},
    [HD_IR_COMBINE_XOR] = {"llvm.vector.reduce.xor", HD_IR_XOR, LLVMAtomicRMWBinOpXor},
};

static bool is_associative(const hd_ir_inst *atomic)
{
    return atomic->imm < HD_COUNT(associative) && !hd_ir_is_float(atomic->type);
}

hd_ref hd_reduce(hd_emitter *e, hd_ir_combine kind, hd_ref vector)
{
    uint64_t largest_signed =
        hd_low_bits(LLVMGetIntTypeWidth(LLVMGetElementType(LLVMTypeOf(vector))) - 1);
    uint64_t neutral = kind == HD_IR_COMBINE_UMIN || kind == HD_IR_COMBINE_AND ? UINT64_MAX
                       : kind == HD_IR_COMBINE_SMIN                            ? largest_signed
                       : kind == HD_IR_COMBINE_SMAX                            ? ~largest_signed
                                                                               : 0;
    vector = hd_select(e, hd_mask_to_lanes(e, e->mask), vector,
                       hd_constant(LLVMTypeOf(vector), neutral));
    return hd_intrinsic(e, associative[kind].reduction, &vector, 1);
}

static hd_ref flushed(hd_emitter *e, hd_ir_type type, hd_ref value)
{
    return hd_operation(e, HD_IR_FLUSH, type, 0, &value);
}

static hd_ref combine(hd_emitter *e, const hd_ir_inst *atomic, hd_ref old, hd_ref value,
                      hd_ref expected)
{
    LLVMTypeRef bits = LLVMIntTypeInContext(hd_llvm, hd_ir_bits(atomic->type));
    switch (atomic->imm) {
    case HD_IR_COMBINE_FADD_FLUSH:
        return flushed(
            e, atomic->type,
            hd_binary(e, LLVMFAdd, flushed(e, atomic->type, old), flushed(e, atomic->type, value)));
    case HD_IR_COMBINE_INC:
        return hd_select(e, hd_compare(e, LLVMIntUGE, old, value), LLVMConstNull(bits),
                         hd_binary_const(e, LLVMAdd, old, 1));
    case HD_IR_COMBINE_DEC: {
        hd_ref lower = hd_binary_const(e, LLVMSub, old, 1);
        return hd_select(e, hd_compare(e, LLVMIntUGE, lower, value), value, lower);
    }
    case HD_IR_COMBINE_EXCHANGE: return value;
    case HD_IR_COMBINE_CAS:
        return hd_select(e,
                         hd_compare(e, LLVMIntEQ, LLVMBuildBitCast(e->b, old, bits, ""),
                                    LLVMBuildBitCast(e->b, expected, bits, "")),
                         value, old);
    default:
        return hd_operation(e, is_associative(atomic) ? associative[atomic->imm].op : HD_IR_FADD,
                            atomic->type, 0, (hd_ref[]){old, value});
    }
}

/* One update, in shared memory or associative. Returns the old value. */
static hd_ref update(hd_emitter *e, const hd_ir_inst *atomic, hd_ref pointer, hd_ref value,
                     hd_ref expected)
{
    if (atomic->space != HD_IR_SHARED)
        return LLVMBuildAtomicRMW(e->b, associative[atomic->imm].locked, pointer, value,
                                  hd_llvm_ordering(atomic), false);
    hd_ref old = hd_load(e, LLVMTypeOf(value), pointer);
    hd_store(e, combine(e, atomic, old, value, expected), pointer);
    return old;
}

/* An operand that a loop over lanes reads: a scalar if it is uniform, and otherwise an array. */
static hd_ref prepare_operand(hd_emitter *e, const hd_ir_inst *operand, size_t offset)
{
    if (hd_shape_is_uniform(hd_shape_of(e, operand)))
        return hd_base_at(e, operand, 0);
    hd_ref array = hd_scratch(e, offset, sizeof(hd_lanes));
    hd_store(e, hd_vector_of(e, operand), array);
    return array;
}

static hd_ref read_operand(hd_emitter *e, LLVMTypeRef type, hd_ref prepared, hd_ref lane)
{
    return LLVMTypeOf(prepared) == type ? prepared
                                        : hd_load(e, type, hd_element(e, type, prepared, lane));
}

static hd_ref update_by_lane(hd_emitter *e, const hd_ir_inst *atomic, bool result_is_used)
{
    hd_addresses addresses = hd_addresses_of(e, atomic);
    LLVMTypeRef type = hd_scalar_type(atomic->type),
                index_type = LLVMGetElementType(LLVMTypeOf(addresses.indices));
    hd_ref indices = hd_scratch(e, offsetof(hd_jit_atomic, addresses), sizeof(hd_lanes));
    hd_ref olds = hd_scratch(e, offsetof(hd_jit_atomic, old), sizeof(hd_lanes));
    hd_ref values = prepare_operand(e, atomic->operands[atomic->operand_count - 1],
                                    offsetof(hd_jit_atomic, values));
    hd_ref expected =
        atomic->operand_count == 3
            ? prepare_operand(e, atomic->operands[1], offsetof(hd_jit_atomic, expected))
            : values;
    hd_store(e, addresses.indices, indices);
    hd_lane_loop loop = hd_for_lanes(e);
    hd_ref pointer =
        hd_address_at_index(e, &addresses, read_operand(e, index_type, indices, loop.lane));
    hd_ref old = update(e, atomic, pointer, read_operand(e, type, values, loop.lane),
                        read_operand(e, type, expected, loop.lane));
    if (result_is_used)
        hd_store(e, old, hd_element(e, type, olds, loop.lane));
    hd_end_for_lanes(e, &loop);
    return hd_load(e, hd_vector_type(atomic->type), olds);
}

/* All lanes add one amount to one counter, as in `list[atomicAdd(&count, 1)] = x`. One update
 * adds the total, and each lane's result is the old value plus the amounts of the active lanes
 * below it. */
static hd_ref claim_places(hd_emitter *e, const hd_ir_inst *atomic)
{
    LLVMTypeRef type = hd_scalar_type(atomic->type);
    int64_t lower_lanes[HD_WARP_SIZE];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
        lower_lanes[lane] = (int64_t)hd_low_bits(lane);
    hd_ref amount = hd_base_at(e, atomic->operands[1], 0);
    hd_ref count =
        LLVMBuildIntCast2(e->b, hd_intrinsic(e, "llvm.ctpop", &e->mask, 1), type, false, "");
    hd_ref first =
        update(e, atomic, hd_pointer_at(e, atomic, 0), hd_binary(e, LLVMMul, count, amount), NULL);
    hd_ref ahead = hd_binary(e, LLVMAnd, hd_splat(e, e->mask, HD_WARP_SIZE),
                             hd_constant_vector(e->i32, lower_lanes, HD_WARP_SIZE));
    ahead = LLVMBuildIntCast2(e->b, hd_intrinsic(e, "llvm.ctpop", &ahead, 1),
                              hd_vector_type(atomic->type), false, "");
    return hd_binary(e, LLVMAdd, hd_splat(e, first, HD_WARP_SIZE),
                     hd_binary(e, LLVMMul, ahead, hd_splat(e, amount, HD_WARP_SIZE)));
}

static hd_ref call_runtime(hd_emitter *e, const hd_ir_inst *atomic)
{
    hd_ref request = hd_scratch(e, 0, sizeof(hd_jit_atomic));
    hd_store_lanes(e, atomic->operands[0],
                   hd_offset(e, request, offsetof(hd_jit_atomic, addresses)));
    hd_store_lanes(e, atomic->operands[atomic->operand_count - 1],
                   hd_offset(e, request, offsetof(hd_jit_atomic, values)));
    if (atomic->operand_count == 3)
        hd_store_lanes(e, atomic->operands[1],
                       hd_offset(e, request, offsetof(hd_jit_atomic, expected)));
    hd_emit_runtime(
        e, HD_JIT_ATOMIC,
        (hd_ref[]){request, e->mask, hd_word((uint32_t)atomic->imm), hd_word(atomic->type)});
    return hd_load_lanes(e, atomic->type, hd_offset(e, request, offsetof(hd_jit_atomic, old)));
}

/* An update of memory that other blocks can reach is slow, so this makes as few as it can. In
 * order, the cases are: a single thread; one counter and one amount; one address whose old value
 * nobody reads, where the lanes' values are combined first; an update for each lane. The runtime
 * does the rest, such as floats, with one compare-and-swap for all the neighbours that share an
 * address. */
void hd_emit_atomic(hd_emitter *e, const hd_ir_inst *inst)
{
    bool one_address = hd_shape_is_uniform(hd_shape_of(e, inst->operands[0]));
    bool result_is_used = e->current->use_counts[inst->id] != 0;
    hd_ref old = LLVMConstNull(hd_vector_type(inst->type));
    hd_emit_compiler_barrier(e);
    if (e->current->by_lane && is_associative(inst))
        old = hd_splat(
            e,
            update(e, inst, hd_pointer_at(e, inst, 0), hd_base_at(e, inst->operands[1], 0), NULL),
            HD_WARP_SIZE);
    else if (one_address && is_associative(inst) && inst->imm == HD_IR_COMBINE_ADD &&
             hd_shape_is_uniform(hd_shape_of(e, inst->operands[1])))
        old = claim_places(e, inst);
    else if (one_address && is_associative(inst) && !result_is_used)
        update(e, inst, hd_pointer_at(e, inst, 0),
               hd_reduce(e, (hd_ir_combine)inst->imm, hd_vector_of(e, inst->operands[1])), NULL);
    else if (inst->space == HD_IR_SHARED || (is_associative(inst) && !one_address))
        old = update_by_lane(e, inst, result_is_used);
    else
        old = call_runtime(e, inst);
    hd_emit_compiler_barrier(e);
    hd_define_from_vector(e, inst, old);
}
