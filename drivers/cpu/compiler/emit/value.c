/* Values in each of their forms, and the slots that carry them between blocks. */
#include "drivers/cpu/compiler/emit/emit.h"

/* A varying predicate crosses blocks as a 32-bit mask, which takes one scalar register where its
 * vector would take several. */
static bool is_stored_as_mask(const hd_emitter *e, const hd_ir_inst *inst)
{
    return inst->type == HD_IR_I1 && !hd_shape_is_regular(hd_shape_of(e, inst));
}

static void make_slots_for(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_shape *shape = hd_shape_of(e, inst);
    hd_ref *parts = e->slots[inst->id].parts;
    if (parts[0] || !inst->type || hd_shape_is_constant(shape))
        return;
    if (!hd_shape_is_regular(shape)) {
        parts[0] = hd_new_slot(e, is_stored_as_mask(e, inst) ? e->i32 : hd_vector_type(inst->type));
        return;
    }
    for (uint32_t i = 0; i < HD_WARP_SIZE / shape->group; i++)
        parts[i] = hd_new_slot(e, hd_scalar_type(inst->type));
    if (shape->wraps)
        parts[HD_WRAPPED] = hd_new_slot(e, e->i32);
}

/* The code for an access reads the operands of its address (see address.c), which may be in
 * another block than any of their users in the IR. So every value has slots, and mem2reg quickly
 * drops those that are never read. */
void hd_make_slots(hd_emitter *e)
{
    const hd_ir_function *function = e->current->function;
    e->values = HD_NEW_ARRAY(e->arena, hd_value, function->inst_count);
    e->slots = HD_NEW_ARRAY(e->arena, hd_value, function->inst_count);
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            make_slots_for(e, inst);
}

static hd_ref part_of(hd_emitter *e, const hd_ir_inst *inst, uint32_t index)
{
    if (inst->block == e->block && e->values[inst->id].parts[0])
        return e->values[inst->id].parts[index];
    hd_ref part = hd_read_slot(e, e->slots[inst->id].parts[index]);
    return is_stored_as_mask(e, inst) ? hd_mask_to_lanes(e, part) : part;
}

hd_ref hd_base_at(hd_emitter *e, const hd_ir_inst *inst, uint32_t lane)
{
    const hd_shape *shape = hd_shape_of(e, inst);
    if (hd_shape_is_constant(shape))
        return hd_constant(hd_scalar_type(inst->type), hd_shape_lane_bits(shape, lane));
    return hd_binary_const(e, LLVMAdd, part_of(e, inst, lane / shape->group),
                           (uint64_t)hd_shape_offset(shape, lane));
}

hd_ref hd_wrapped_lanes(hd_emitter *e, const hd_ir_inst *inst)
{
    return hd_shape_of(e, inst)->wraps ? part_of(e, inst, HD_WRAPPED) : hd_word(0);
}

hd_ref hd_spread(hd_emitter *e, const hd_ref *scalars, uint32_t group)
{
    hd_ref splats[HD_MOST_GROUPS];
    for (uint32_t i = 0; i < HD_WARP_SIZE / group; i++)
        splats[i] = hd_splat(e, scalars[i], group);
    return hd_concatenate(e, splats, HD_WARP_SIZE / group);
}

hd_ref hd_vector_of(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_shape *shape = hd_shape_of(e, inst);
    LLVMTypeRef element = hd_scalar_type(inst->type);
    if (!hd_shape_is_regular(shape))
        return part_of(e, inst, 0);
    if (hd_shape_is_constant(shape)) {
        int64_t bits[HD_WARP_SIZE];
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            bits[lane] = (int64_t)hd_shape_lane_bits(shape, lane);
        return hd_constant_vector(element, bits, HD_WARP_SIZE);
    }
    if (inst->type == HD_IR_I1)
        return hd_mask_to_lanes(e, hd_true_lanes(e, inst));
    hd_ref bases[HD_MOST_GROUPS];
    for (uint32_t i = 0; i < HD_WARP_SIZE / shape->group; i++)
        bases[i] = part_of(e, inst, i);
    hd_ref vector = hd_spread(e, bases, shape->group);
    if (shape->offsets)
        vector = hd_binary(e, LLVMAdd, vector,
                           hd_constant_vector(element, shape->offsets, HD_WARP_SIZE));
    if (!shape->wraps)
        return vector;
    return hd_select(
        e, hd_mask_to_lanes(e, hd_wrapped_lanes(e, inst)),
        hd_binary(e, LLVMAdd, vector, hd_constant_vector(element, shape->wraps, HD_WARP_SIZE)),
        vector);
}

hd_ref hd_true_lanes(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_shape *shape = hd_shape_of(e, inst);
    if (!hd_shape_is_regular(shape))
        return hd_lanes_to_mask(e, part_of(e, inst, 0));
    uint32_t step = hd_shape_is_constant(shape) ? 1 : shape->group;
    hd_ref mask = NULL;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane += step) {
        hd_ref lanes = hd_select(e, hd_base_at(e, inst, lane),
                                 hd_word((uint32_t)hd_low_bits(step) << lane), hd_word(0));
        mask = mask ? hd_binary(e, LLVMOr, mask, lanes) : lanes;
    }
    return mask;
}

hd_ref hd_value_in_lane(hd_emitter *e, const hd_ir_inst *inst, hd_ref lane)
{
    if (hd_shape_is_uniform(hd_shape_of(e, inst)))
        return hd_base_at(e, inst, 0);
    return LLVMBuildExtractElement(e->b, hd_vector_of(e, inst), lane, "");
}

void hd_assign(hd_emitter *e, const hd_ir_inst *target, hd_value value, hd_ref lanes)
{
    const hd_ref *slots = e->slots[target->id].parts;
    if (!slots[0])
        return;
    if (is_stored_as_mask(e, target)) {
        value.parts[0] = hd_lanes_to_mask(e, value.parts[0]);
        if (lanes)
            value.parts[0] = hd_binary(e, LLVMOr, hd_binary(e, LLVMAnd, value.parts[0], lanes),
                                       hd_and_not(e, hd_read_slot(e, slots[0]), lanes));
    } else if (lanes) {
        value.parts[0] =
            hd_select(e, hd_mask_to_lanes(e, lanes), value.parts[0], hd_read_slot(e, slots[0]));
    }
    for (uint32_t i = 0; i < HD_COUNT(value.parts); i++)
        if (slots[i])
            hd_write_slot(e, slots[i], value.parts[i]);
}

void hd_define(hd_emitter *e, const hd_ir_inst *inst, hd_value value)
{
    e->values[inst->id] = value;
    hd_assign(e, inst, value, NULL);
}

void hd_define_from_vector(hd_emitter *e, const hd_ir_inst *inst, hd_ref vector)
{
    if (hd_shape_is_regular(hd_shape_of(e, inst)))
        vector = LLVMBuildExtractElement(e->b, vector, hd_lowest_lane(e, e->mask), "");
    hd_define(e, inst, (hd_value){{vector}});
}

hd_value hd_reshape(hd_emitter *e, const hd_ir_inst *source, const hd_ir_inst *target)
{
    const hd_shape *shape = hd_shape_of(e, target);
    if (!hd_shape_is_regular(shape))
        return (hd_value){{hd_vector_of(e, source)}};
    hd_value value = {.parts[HD_WRAPPED] = hd_wrapped_lanes(e, source)};
    for (uint32_t i = 0; i < HD_WARP_SIZE / shape->group; i++)
        value.parts[i] = hd_base_at(e, source, i * shape->group);
    return value;
}

void hd_forget(hd_emitter *e, const hd_ir_inst *inst)
{
    const hd_ref *slots = e->slots[inst->id].parts;
    for (uint32_t i = 0; i <= HD_WRAPPED; i++)
        if (slots[i])
            hd_write_slot(e, slots[i], LLVMGetUndef(LLVMGetAllocatedType(slots[i])));
}

void hd_store_lanes(hd_emitter *e, const hd_ir_inst *inst, hd_ref pointer)
{
    LLVMTypeRef bits = hd_vector_type(hd_ir_int_type(hd_ir_bits(inst->type)));
    hd_ref vector = LLVMBuildBitCast(e->b, hd_vector_of(e, inst), bits, "");
    hd_store(e, LLVMBuildZExt(e->b, vector, hd_vector_type(HD_IR_I64), ""), pointer);
}

hd_ref hd_load_lanes(hd_emitter *e, hd_ir_type type, hd_ref pointer)
{
    LLVMTypeRef bits = hd_vector_type(hd_ir_int_type(hd_ir_bits(type)));
    hd_ref vector = LLVMBuildTrunc(e->b, hd_load(e, hd_vector_type(HD_IR_I64), pointer), bits, "");
    return LLVMBuildBitCast(e->b, vector, hd_vector_type(type), "");
}
