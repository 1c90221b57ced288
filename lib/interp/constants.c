#include "interp/constants.h"

#include "interp/machine.h"
#include "interp/slots.h"

#include <string.h>

struct hd_constant {
    hd_slot slot; /* its operand is 0 until it is placed */
    bool varies;
    uint64_t lanes[]; /* only one, unless it varies */
};

static const hd_constant *intern(hd_constant_pool *pool, hd_slot_class class, const uint64_t *lanes,
                                 bool varies)
{
    const size_t size = varies ? sizeof(hd_lanes) : sizeof lanes[0];
    hd_map *map = &(varies ? pool->by_lanes : pool->same_in_all_lanes)[class];
    hd_constant *constant =
        varies ? hd_map_get_text(map, (const char *)lanes, size) : hd_map_get(map, lanes[0]);
    if (constant)
        return constant;
    constant = hd_arena_alloc(pool->arena, 1, sizeof *constant + size);
    constant->slot.class = class;
    constant->varies = varies;
    memcpy(constant->lanes, lanes, size);
    map->arena = pool->arena;
    if (varies)
        hd_map_put_text(map, (const char *)constant->lanes, size, constant);
    else
        hd_map_put(map, lanes[0], constant);
    return constant;
}

static uint64_t lane_of(const hd_constant *constant, uint32_t lane)
{
    return constant->lanes[constant->varies ? lane : 0];
}

static const hd_constant *fold(hd_constant_pool *pool, const hd_ir_inst *inst,
                               const hd_constant *const *constants)
{
    hd_lanes lanes;
    if (inst->op == HD_IR_CONST)
        return intern(pool, hd_slot_class_of(inst->type), &inst->imm, false);
    if (inst->op == HD_IR_SPECIAL && inst->imm == HD_IR_LANE) {
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            lanes[lane] = lane;
        return intern(pool, HD_SLOT_WORDS, lanes, true);
    }
    if (!inst->operand_count || !(hd_ir_ops[inst->op].flags & HD_IR_PURE))
        return NULL;
    bool varies = false;
    for (uint32_t i = 0; i < inst->operand_count; i++) {
        if (!constants[inst->operands[i]->id])
            return NULL;
        varies |= constants[inst->operands[i]->id]->varies;
    }
    for (uint32_t lane = 0; lane < (varies ? HD_WARP_SIZE : 1); lane++) {
        uint64_t operands[3] = {0};
        for (uint32_t i = 0; i < inst->operand_count; i++)
            operands[i] = lane_of(constants[inst->operands[i]->id], lane);
        lanes[lane] =
            hd_ir_evaluate(inst->op, inst->type, inst->operands[0]->type, inst->imm, operands);
    }
    return intern(pool, hd_slot_class_of(inst->type), lanes, varies);
}

const hd_constant **hd_interp_find_constants(hd_constant_pool *pool, const hd_ir_function *function)
{
    const hd_constant **constants =
        HD_NEW_ARRAY(pool->arena, const hd_constant *, function->inst_count);
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            constants[inst->id] = fold(pool, inst, constants);
    return constants;
}

hd_slot hd_interp_pool_slot(hd_constant_pool *pool, const hd_constant *constant)
{
    if (!constant->slot.operand) {
        ((hd_constant *)constant)->slot.operand =
            hd_interp_add_slot(&pool->bytes, constant->slot.class) + HD_CONSTANT;
        HD_PUSH(pool->arena, pool->placed, constant);
    }
    return constant->slot;
}

const char *hd_interp_fill_pool(const hd_constant_pool *pool, hd_arena *arena)
{
    char *memory = hd_arena_alloc(arena, 1, pool->bytes + HD_SLOT_ALIGNMENT);
    char *slots = (char *)hd_round_up((uintptr_t)memory, HD_SLOT_ALIGNMENT);
    for (uint32_t i = 0; i < pool->placed.count; i++) {
        const hd_constant *constant = pool->placed.items[i];
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++)
            hd_set_lane(slots + constant->slot.operand - HD_CONSTANT, constant->slot.class, lane,
                        lane_of(constant, lane));
    }
    return slots;
}
