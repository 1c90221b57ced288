/* Addresses, in the forms that loads and gathers take: a pointer, or a pointer and scaled indices.
 */
#include "drivers/cpu/compiler/emit/emit.h"

/* A shared offset is a 32-bit sum, which may wrap. But a valid one is far below this, so adding
 * a constant of up to this size in 64 bits gives the same address, and the access then adds it
 * for nothing. */
#define SMALL_CONSTANT (1 << 28)

hd_ref hd_shared_base(hd_emitter *e)
{
    return hd_load_invariant(e, e->pointer, HD_BLOCK_FIELD(e, shared));
}

static bool is_small(int64_t value)
{
    return value > -SMALL_CONSTANT && value < SMALL_CONSTANT;
}

const hd_ir_inst *hd_split_constant(const hd_ir_inst *address, int64_t *constant)
{
    const bool adds = address->op == HD_IR_ADD && address->operands[1]->op == HD_IR_CONST;
    *constant = adds ? hd_sign_extend(address->operands[1]->imm, hd_ir_bits(address->type)) : 0;
    if (adds && is_small(*constant))
        return address->operands[0];
    *constant = 0;
    return address;
}

hd_ref hd_pointer_at(hd_emitter *e, const hd_ir_inst *access, uint32_t lane)
{
    const hd_ir_inst *address = access->operands[0];
    if (access->space != HD_IR_SHARED)
        return LLVMBuildIntToPtr(e->b, hd_base_at(e, address, lane), e->pointer, "");
    int64_t constant;
    address = hd_split_constant(address, &constant);
    const hd_shape *shape = hd_shape_of(e, address);
    if (is_small(hd_shape_offset(shape, lane))) {
        constant += hd_shape_offset(shape, lane);
        lane -= lane % shape->group;
    }
    return hd_offset(e, hd_element(e, e->i8, hd_shared_base(e), hd_base_at(e, address, lane)),
                     constant);
}

/* While an address is being taken apart, its base is an integer. */
static hd_ref add_to_base(hd_emitter *e, const hd_addresses *addresses, hd_ref term)
{
    return hd_binary(e, LLVMAdd, addresses->base,
                     hd_binary_const(e, LLVMMul, term, addresses->scale));
}

uint64_t hd_small_factor(const hd_ir_inst *value)
{
    if ((value->op != HD_IR_MUL && value->op != HD_IR_SHL) || value->operands[1]->op != HD_IR_CONST)
        return 0;
    const uint64_t constant = value->operands[1]->imm;
    if (value->op == HD_IR_SHL)
        return constant < 16 ? UINT64_C(1) << constant : 0;
    return constant < 65536 ? constant : 0;
}

/* Takes uniform terms and constant factors out of a 64-bit address, and returns the rest: p + 4
 * * (n + i), with p and n uniform, gives the base p + 4 * n, the scale 4 and i. Factors and the
 * scale so far are below 2^16, so that the scale times a 32-bit index fits in 64 bits. */
static const hd_ir_inst *peel(hd_emitter *e, const hd_ir_inst *value, hd_addresses *addresses)
{
    for (;;) {
        hd_ir_inst *const *in = value->operands;
        const uint64_t factor = hd_small_factor(value);
        if (factor && addresses->scale < 65536) {
            addresses->scale *= factor;
            value = in[0];
            continue;
        }
        if (value->op != HD_IR_ADD)
            return value;
        bool second = hd_shape_is_uniform(hd_shape_of(e, in[1]));
        if (!second && !hd_shape_is_uniform(hd_shape_of(e, in[0])))
            return value;
        addresses->base = add_to_base(e, addresses, hd_base_at(e, in[second], 0));
        addresses->base_varies |= !hd_jit_is_fixed_for_launch(in[second]);
        value = in[!second];
    }
}

/* An index that was widened stays in 32 bits, where a register holds twice as many. */
hd_addresses hd_split_address(hd_emitter *e, const hd_ir_inst *address)
{
    hd_addresses addresses = {.base = hd_constant(e->i64, 0), .scale = 1};
    const hd_ir_inst *index = addresses.source = peel(e, address, &addresses);
    if ((index->op == HD_IR_SEXT || index->op == HD_IR_ZEXT) &&
        index->operands[0]->type != HD_IR_I1)
        addresses.indices =
            LLVMBuildIntCast2(e->b, hd_vector_of(e, index->operands[0]), hd_vector_type(HD_IR_I32),
                              index->op == HD_IR_SEXT, "");
    else
        addresses.indices = hd_vector_of(e, index);
    if (index->op == HD_IR_ZEXT && index->operands[0]->type == HD_IR_I32) {
        /* A gather's indices are signed, so an unsigned one gives 2^31 to the base. */
        addresses.indices = hd_binary_const(e, LLVMXor, addresses.indices, UINT32_C(1) << 31);
        addresses.base = add_to_base(e, &addresses, hd_constant(e->i64, UINT32_C(1) << 31));
    }
    return addresses;
}

hd_addresses hd_addresses_of(hd_emitter *e, const hd_ir_inst *access)
{
    const hd_ir_inst *index = access->operands[0];
    if (access->space == HD_IR_SHARED) {
        int64_t constant;
        index = hd_split_constant(index, &constant);
        return (hd_addresses){.base = hd_offset(e, hd_shared_base(e), constant),
                              .indices = hd_vector_of(e, index),
                              .scale = 1,
                              .source = index};
    }
    hd_addresses addresses = hd_split_address(e, index);
    addresses.base = LLVMBuildIntToPtr(e->b, addresses.base, e->pointer, "");
    return addresses;
}

/* `index` may be a vector, which gives a vector of pointers. */
hd_ref hd_address_at_index(hd_emitter *e, const hd_addresses *addresses, hd_ref index)
{
    return hd_element(e, LLVMArrayType2(e->i8, addresses->scale), addresses->base, index);
}
