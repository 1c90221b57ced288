/* Addresses: of symbols, in operands, and from one state space to another. */
#include "ptx/lower/frame.h"

#include <string.h>

static hd_ir_inst *loaded_symbol(hd_ptx_lowering *l, const hd_ptx_symbol *symbol)
{
    hd_ptx_compilation *c = l->frame->compilation;
    uint32_t *index = hd_map_get(&c->addresses, (uintptr_t)symbol);
    if (!index) {
        index = HD_NEW(l->arena, uint32_t);
        *index = c->program->symbols.count;
        HD_PUSH(l->arena, c->program->symbols,
                (hd_ir_symbol){hd_arena_strdup(l->arena, symbol->name)});
        hd_map_put(&c->addresses, (uintptr_t)symbol, index);
    }
    return hd_ir_emit(l->b, HD_IR_SYMBOL, HD_IR_I64, *index, 0, NULL);
}

/* A call parameter whose address is taken lives in its function's frame. */
static hd_ir_space space_of(const hd_ptx_symbol *symbol)
{
    return symbol->kind == HD_PTX_CALL_PARAMETER ? HD_IR_LOCAL : symbol->space;
}

void hd_ptx_fail_undefined(hd_ptx_lowering *l, const hd_ptx_symbol *symbol)
{
    l->frame->compilation->undefined = symbol;
    hd_ptx_fail(l, "the %s %.200s is not defined",
                symbol->kind == HD_PTX_VARIABLE ? "variable" : "function", symbol->name);
}

hd_ir_inst *hd_ptx_function_handle(hd_ptx_lowering *l, const hd_ptx_symbol *symbol)
{
    if (!symbol->address_taken && !symbol->defined)
        hd_ptx_fail_undefined(l, symbol);
    return loaded_symbol(l, symbol->function->symbol);
}

/* A kernel that calls through a table with an undefined entry faults if it calls that one. */
static bool fails_when_called(const hd_ptx_lowering *l, const hd_ptx_symbol *holder)
{
    return holder->kind == HD_PTX_VARIABLE && holder->missing->kind == HD_PTX_FUNCTION &&
           hd_map_get(&l->frame->compilation->routines, (uintptr_t)holder->missing->function);
}

hd_ir_inst *hd_ptx_symbol_address(hd_ptx_lowering *l, const hd_ptx_symbol *symbol)
{
    hd_ir_builder *b = l->b;
    if (symbol->missing && !fails_when_called(l, symbol))
        hd_ptx_fail_undefined(l, symbol->missing);
    if (symbol->kind == HD_PTX_FUNCTION || symbol->kind == HD_PTX_KERNEL)
        return hd_ptx_function_handle(l, symbol);
    if (symbol->kind == HD_PTX_CALL_TARGETS || symbol->kind == HD_PTX_BRANCH_TARGETS ||
        (symbol->kind == HD_PTX_CALL_PARAMETER && !symbol->address_taken))
        hd_ptx_fail(l, "%.200s has no address", symbol->name);
    /* As ptxas does, give a shared or local variable room even if it is only declared. */
    if (!symbol->defined && symbol->space != HD_IR_SHARED && !symbol->module_wide)
        hd_ptx_fail_undefined(l, symbol);
    switch (space_of(symbol)) {
    case HD_IR_SHARED:
        return word(b,
                    *(uint32_t *)hd_map_get(&l->frame->compilation->addresses, (uintptr_t)symbol));
    case HD_IR_LOCAL:
        return with_const(b, HD_IR_ADD, symbol->module_wide ? word(b, 0) : l->frame->base,
                          symbol->offset);
    case HD_IR_PARAM:
        return with_const(b, HD_IR_ADD, hd_ir_read_special(b, HD_IR_PARAM_BASE), symbol->offset);
    default: return loaded_symbol(l, symbol);
    }
}

static const hd_ptx_symbol *symbol_in(const hd_ptx_operand *operand)
{
    if (operand->kind == HD_PTX_ELEMENT)
        return operand->items[0].symbol;
    return operand->kind == HD_PTX_SYMBOL ? operand->symbol : NULL;
}

/* A register at its own size, without its offset. */
static hd_ir_inst *whole_register(hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    if (operand->kind != HD_PTX_REGISTER)
        hd_ptx_fail(l, "malformed address");
    hd_ptx_operand bare = *operand;
    bare.bits = 0;
    unsigned bits = hd_ptx_types[hd_ptx_register_type(l, operand)].bits;
    if (bits == 16)
        return resize(l->b, HD_IR_I32, false, hd_ptx_read(l, &bare, HD_PTX_U16));
    return hd_ptx_read(l, &bare, bits == 64 ? HD_PTX_U64 : HD_PTX_U32);
}

static hd_ir_inst *indexed_symbol(hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    hd_ir_builder *b = l->b;
    const hd_ptx_symbol *symbol = symbol_in(operand);
    hd_ir_inst *address = hd_ptx_symbol_address(l, symbol);
    if (symbol->opaque)
        return hd_ir_result(hd_ir_load(b, symbol->space, HD_IR_WEAK, address, HD_IR_I64, 1), 0);
    if (operand->kind == HD_PTX_SYMBOL)
        return with_const(b, HD_IR_ADD, address, operand->bits);
    hd_ir_inst *index = resize(b, address->type, true, whole_register(l, &operand->items[1]));
    index = with_const(b, HD_IR_ADD, index, operand->items[1].bits);
    return binary(b, HD_IR_ADD, address, with_const(b, HD_IR_MUL, index, symbol->element_bytes));
}

hd_ir_inst *hd_ptx_symbol_value(hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    hd_ir_inst *value = indexed_symbol(l, operand);
    return space_of(symbol_in(operand)) == HD_IR_SHARED ? hd_ptx_add_rank(l, value) : value;
}

hd_ir_inst *hd_ptx_handle(hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    if (operand->kind == HD_PTX_SYMBOL && !operand->symbol->opaque)
        hd_ptx_fail(l, "%.200s is no texture, sampler or surface", operand->symbol->name);
    return hd_ptx_read(l, operand, HD_PTX_B64);
}

static hd_ir_inst *window_base(hd_ir_builder *b, hd_ir_space space)
{
    return hd_ir_read_special(b, space == HD_IR_SHARED ? HD_IR_SHARED_BASE : HD_IR_LOCAL_BASE);
}

hd_ir_inst *hd_ptx_to_generic(hd_ptx_lowering *l, hd_ir_space space, hd_ir_inst *address)
{
    if (hd_ir_address_type(space) == HD_IR_I64)
        return address;
    return binary(l->b, HD_IR_ADD, window_base(l->b, space),
                  resize(l->b, HD_IR_I64, false, address));
}

static hd_ir_inst *from_generic(hd_ptx_lowering *l, hd_ir_space space, hd_ir_inst *address)
{
    if (hd_ir_address_type(space) == HD_IR_I64)
        return address;
    return binary(l->b, HD_IR_SUB, address,
                  resize(l->b, address->type, false, window_base(l->b, space)));
}

/* A slice lists its index's constants, and has its own copies of those that it names. */
static hd_ir_inst *listed_constant(hd_ptx_lowering *l, const hd_ptx_symbol *listed)
{
    const hd_ptx_symbol *own = hd_map_get_text(&l->frame->compilation->module->globals,
                                               listed->name, strlen(listed->name));
    return loaded_symbol(l, own ? own : listed);
}

/* Widens a 32-bit address of a constant or a parameter. All of that space lies within 2 GiB of any
 * one address in it, so the difference between the low halves, sign-extended, is the true distance
 * from that address. */
static hd_ir_inst *complete_address(hd_ptx_lowering *l, hd_ir_space space, hd_ir_inst *low)
{
    hd_ir_builder *b = l->b;
    const hd_ptx_symbols *variables = &l->frame->compilation->module->constants;
    hd_ir_inst *nearby = space == HD_IR_PARAM ? hd_ir_read_special(b, HD_IR_PARAM_BASE) : NULL;
    if (space == HD_IR_CONSTANT && variables->count)
        nearby = listed_constant(l, variables->items[0]);
    if (!nearby)
        hd_ptx_fail(l, "this address needs a 64-bit register");
    hd_ir_inst *distance = binary(b, HD_IR_SUB, low, resize(b, HD_IR_I32, false, nearby));
    return binary(b, HD_IR_ADD, nearby, resize(b, HD_IR_I64, true, distance));
}

static hd_ir_inst *address_of_symbol(hd_ptx_lowering *l, const hd_ptx_operand *operand,
                                     hd_ir_space space)
{
    const hd_ptx_symbol *symbol = symbol_in(operand);
    if (symbol->opaque || symbol->space == HD_IR_GENERIC ||
        (space != HD_IR_GENERIC && space != space_of(symbol)))
        hd_ptx_fail(l, "%.200s is not in this state space", symbol->name);
    hd_ir_inst *address = indexed_symbol(l, operand);
    return space == HD_IR_GENERIC ? hd_ptx_to_generic(l, space_of(symbol), address) : address;
}

hd_ir_inst *hd_ptx_address(hd_ptx_lowering *l, const hd_ptx_operand *operand, hd_ir_space space)
{
    if (operand->kind == HD_PTX_ADDRESS && operand->count == 1)
        operand = operand->items;
    else if (!symbol_in(operand))
        hd_ptx_fail(l, "expected an address in brackets");
    if (operand->negated)
        hd_ptx_fail(l, "malformed address");
    if (symbol_in(operand))
        return address_of_symbol(l, operand, space);
    hd_ir_type type = hd_ir_address_type(space);
    if (operand->kind == HD_PTX_INTEGER)
        return constant(l->b, type, operand->bits);
    hd_ir_inst *base = whole_register(l, operand);
    base = bits_of(base) < hd_ir_bits(type) ? complete_address(l, space, base)
                                            : resize(l->b, type, false, base);
    if (space == HD_IR_SHARED)
        base = hd_ptx_remove_rank(l, base);
    return with_const(l->b, HD_IR_ADD, base, operand->bits);
}

bool hd_ptx_is_short_address(const hd_ptx_lowering *l, const hd_ptx_operand *operand)
{
    return operand->kind == HD_PTX_ADDRESS && operand->items->kind == HD_PTX_REGISTER &&
           hd_ptx_types[hd_ptx_register_type(l, operand->items)].bits < 64;
}

/* With short pointers, LLVM takes such an address in 32 bits, and pads it with zeros for cvta. */
static hd_ir_inst *complete_if_padded(hd_ptx_lowering *l, hd_ir_space space, hd_ir_inst *address)
{
    hd_ir_builder *b = l->b;
    if (space == HD_IR_PARAM)
        return complete_address(l, space, resize(b, HD_IR_I32, false, address));
    if (space != HD_IR_CONSTANT || !l->frame->compilation->module->constants.count)
        return address;
    /* A whole address may be that of another module's constant. */
    return choose(b, with_const(b, HD_IR_ULT, address, UINT64_C(1) << 32),
                  complete_address(l, space, resize(b, HD_IR_I32, false, address)), address);
}

void hd_ptx_lower_cvta(hd_ptx_lowering *l)
{
    bool to_space = hd_ptx_take(l, "to");
    hd_ir_space space = hd_ptx_take(l, "shared::cluster") ? HD_IR_SHARED : hd_ptx_take_space(l);
    /* The low half of a generic address is enough to find an offset. */
    bool to_offset = to_space && hd_ir_address_type(space) == HD_IR_I32;
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(U64) | (to_offset ? HD_PTX_SET(U32) : 0));
    const hd_ptx_symbol *symbol = symbol_in(hd_ptx_operand_at(l, 1));
    if (space == HD_IR_GENERIC)
        hd_ptx_fail(l, "a state space is missing");
    if (symbol && (to_space || (symbol->space != space && space_of(symbol) != space)))
        hd_ptx_fail(l, "%.200s is not in this state space", symbol->name);
    hd_ir_inst *address = hd_ptx_source(l, 1, type);
    if (!symbol && !to_space)
        address = complete_if_padded(l, space, address);
    if (space == HD_IR_SHARED && l->frame->compilation->has_cluster_addresses) {
        hd_ir_inst *base = hd_ir_read_special(l->b, HD_IR_CLUSTER_BASE);
        hd_ptx_result(l, type,
                      binary(l->b, to_space ? HD_IR_SUB : HD_IR_ADD, address,
                             resize(l->b, address->type, false, base)));
        return;
    }
    hd_ptx_result(l, type,
                  to_space ? from_generic(l, space, address)
                           : hd_ptx_to_generic(l, symbol ? space_of(symbol) : space, address));
}

static hd_ir_inst *is_within(hd_ir_builder *b, hd_ir_inst *address, hd_ir_inst *base,
                             hd_ir_inst *size)
{
    return binary(b, HD_IR_ULT, binary(b, HD_IR_SUB, address, base),
                  resize(b, HD_IR_I64, false, size));
}

static hd_ir_inst *is_constant_address(hd_ptx_lowering *l, hd_ir_inst *address)
{
    const hd_ptx_symbols *variables = &l->frame->compilation->module->constants;
    hd_ir_inst *found = constant(l->b, HD_IR_I1, 0);
    for (uint32_t i = 0; i < variables->count; i++)
        found = binary(l->b, HD_IR_OR, found,
                       is_within(l->b, address, listed_constant(l, variables->items[i]),
                                 constant(l->b, HD_IR_I64, variables->items[i]->size)));
    return found;
}

hd_ir_inst *hd_ptx_is_in_space(hd_ptx_lowering *l, hd_ir_space space, hd_ir_inst *address)
{
    hd_ir_builder *b = l->b;
    switch (space) {
    case HD_IR_SHARED:
    case HD_IR_LOCAL:
        return is_within(
            b, address, window_base(b, space),
            hd_ir_read_special(b, space == HD_IR_SHARED ? HD_IR_SHARED_BYTES : HD_IR_LOCAL_BYTES));
    case HD_IR_PARAM:
        return is_within(b, address, hd_ir_read_special(b, HD_IR_PARAM_BASE),
                         word(b, l->frame->compilation->kernel->kernel.parameter_bytes));
    case HD_IR_CONSTANT: return is_constant_address(l, address);
    case HD_IR_GLOBAL: {
        hd_ir_inst *shared = hd_ptx_is_in_cluster(l, address);
        hd_ir_inst *local = hd_ptx_is_in_space(l, HD_IR_LOCAL, address);
        return invert(b, binary(b, HD_IR_OR, binary(b, HD_IR_OR, shared, local),
                                is_constant_address(l, address)));
    }
    default: hd_ptx_fail(l, "a state space is missing");
    }
}

void hd_ptx_lower_isspacep(hd_ptx_lowering *l)
{
    hd_ir_inst *address = hd_ptx_source(l, 1, HD_PTX_U64);
    hd_ptx_result(l, HD_PTX_PRED,
                  hd_ptx_take(l, "shared::cluster")
                      ? hd_ptx_is_in_cluster(l, address)
                      : hd_ptx_is_in_space(l, hd_ptx_take_space(l), address));
}
