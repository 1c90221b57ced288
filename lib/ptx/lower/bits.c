/* Logic, shifts, bit fields and byte permutations. The IR's shifts take any count, as PTX's do. */
#include "ptx/lower/frame.h"

#define WIDE_BIT_TYPES (HD_PTX_SET(B32) | HD_PTX_SET(B64))

const hd_ptx_choice hd_ptx_logic_ops[] = {
    {"and", HD_IR_AND}, {"or", HD_IR_OR}, {"xor", HD_IR_XOR}, {0}};

void hd_ptx_lower_logic(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_BIT_TYPES | HD_PTX_SET(PRED));
    hd_ir_inst *x = hd_ptx_source(l, 1, type), *y = hd_ptx_source(l, 2, type);
    hd_ptx_result(l, type, binary(l->b, hd_ptx_opcode_choice(l, hd_ptx_logic_ops), x, y));
}

void hd_ptx_lower_not(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_BIT_TYPES | HD_PTX_SET(PRED));
    hd_ptx_result(l, type, invert(l->b, hd_ptx_source(l, 1, type)));
}

void hd_ptx_lower_cnot(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_BIT_TYPES);
    hd_ptx_result(l, type, with_const(l->b, HD_IR_EQ, hd_ptx_source(l, 1, type), 0));
}

/* The function of `count` inputs with this truth table, split on the first input. */
static hd_ir_inst *from_table(hd_ir_builder *b, unsigned table, hd_ir_inst **inputs, unsigned count)
{
    if (!count)
        return word(b, table ? UINT32_MAX : 0);
    unsigned rows = 1U << (count - 1), ones = (1U << rows) - 1;
    unsigned if_clear = table & ones, if_set = table >> rows;
    hd_ir_inst *x = inputs[0], *low = from_table(b, if_clear, inputs + 1, count - 1);
    if (if_set == if_clear)
        return low;
    if (if_set == (if_clear ^ ones))
        return binary(b, HD_IR_XOR, x, low);
    if (if_set == ones)
        return binary(b, HD_IR_OR, x, low);
    hd_ir_inst *high = from_table(b, if_set, inputs + 1, count - 1);
    if (if_clear == ones)
        return binary(b, HD_IR_OR, invert(b, x), high);
    /* Where one case implies the other, it needs no mask. */
    hd_ir_inst *when_set = if_set & ~if_clear ? binary(b, HD_IR_AND, x, high) : high;
    hd_ir_inst *when_clear = if_clear & ~if_set ? binary(b, HD_IR_AND, invert(b, x), low) : low;
    return binary(b, HD_IR_OR, when_set, when_clear);
}

void hd_ptx_lower_lop3(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    int joining = hd_ptx_take_choice(l, HD_PTX_CHOICES({"and", HD_IR_AND}, {"or", HD_IR_OR}), -1);
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ptx_expect_operands(l, joining < 0 ? 5 : 6);
    hd_ir_inst *inputs[3];
    for (uint32_t i = 0; i < 3; i++)
        inputs[i] = hd_ptx_source(l, i + 1, type);
    hd_ir_inst *result = from_table(b, hd_ptx_constant_source(l, 4) & 0xFF, inputs, 3);
    if (joining < 0) {
        hd_ptx_result(l, type, result);
        return;
    }
    hd_ir_inst *nonzero = with_const(b, HD_IR_NE, result, 0);
    hd_ptx_result_pair(l, type, result,
                       binary(b, joining, nonzero, hd_ptx_source(l, 5, HD_PTX_PRED)));
}

void hd_ptx_lower_shift(hd_ptx_lowering *l)
{
    bool left = hd_ptx_opcode_is(l, "shl");
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_BIT_TYPES | (left ? 0 : HD_PTX_INTEGER_TYPES));
    hd_ir_inst *x = hd_ptx_source(l, 1, type), *count = hd_ptx_source(l, 2, HD_PTX_U32);
    hd_ir_op op = left ? HD_IR_SHL : is_signed_type(type) ? HD_IR_ASHR : HD_IR_LSHR;
    hd_ptx_result(l, type, binary(l->b, op, x, count));
}

void hd_ptx_lower_shf(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    bool right = hd_ptx_need_either(l, "l", "r"), clamps = hd_ptx_need_either(l, "wrap", "clamp");
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ir_inst *low = hd_ptx_source(l, 1, type), *high = hd_ptx_source(l, 2, type);
    hd_ir_inst *count = hd_ptx_source(l, 3, type);
    hd_ir_inst *result =
        hd_ir_ternary(b, right ? HD_IR_FUNNEL_RIGHT : HD_IR_FUNNEL_LEFT, high, low, count);
    if (clamps)
        result = choose(b, with_const(b, HD_IR_ULT, count, 32), result, right ? high : low);
    hd_ptx_result(l, type, result);
}

void hd_ptx_lower_count_bits(hd_ptx_lowering *l)
{
    hd_ir_op op = hd_ptx_opcode_is(l, "popc") ? HD_IR_POPCOUNT : HD_IR_CLZ;
    hd_ir_inst *x = hd_ptx_source(l, 1, hd_ptx_take_type(l, WIDE_BIT_TYPES));
    hd_ptx_result(l, HD_PTX_U32, hd_ir_unary(l->b, op, x));
}

void hd_ptx_lower_brev(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, WIDE_BIT_TYPES);
    hd_ptx_result(l, type, hd_ir_unary(l->b, HD_IR_REVERSE, hd_ptx_source(l, 1, type)));
}

void hd_ptx_lower_bfind(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_WORD_TYPES | HD_PTX_LONG_TYPES);
    hd_ir_inst *x = hd_ptx_source(l, 1, type);
    if (is_signed_type(type))
        x = binary(b, HD_IR_XOR, x, with_const(b, HD_IR_ASHR, x, bits_of(x) - 1));
    hd_ir_inst *zeros = resize(b, HD_IR_I32, false, hd_ir_unary(b, HD_IR_CLZ, x));
    hd_ir_inst *result = subtract_from(b, bits_of(x) - 1, zeros);
    if (hd_ptx_take(l, "shiftamt")) {
        hd_ir_inst *none = with_const(b, HD_IR_EQ, x, 0);
        result = choose(b, none, word(b, UINT32_MAX), zeros);
    }
    hd_ptx_result(l, HD_PTX_U32, result);
}

/* The position of the set bit that has `skipped` others below it, if there is one. */
static hd_ir_inst *find_set_bit(hd_ir_builder *b, hd_ir_inst *mask, hd_ir_inst *skipped)
{
    hd_ir_inst *position = word(b, 0);
    for (unsigned step = 16; step; step /= 2) {
        hd_ir_inst *further = with_const(b, HD_IR_ADD, position, step);
        hd_ir_inst *below = binary(b, HD_IR_SHL, mask, subtract_from(b, 32, further));
        hd_ir_inst *not_past = binary(b, HD_IR_ULE, hd_ir_unary(b, HD_IR_POPCOUNT, below), skipped);
        position = choose(b, not_past, further, position);
    }
    return position;
}

/* A search downwards is one upwards in the mirror image. */
void hd_ptx_lower_fns(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ir_inst *mask = hd_ptx_source(l, 1, type), *base = hd_ptx_source(l, 2, type);
    hd_ir_inst *offset = hd_ptx_source(l, 3, type);
    hd_ir_inst *down = with_const(b, HD_IR_SLT, offset, 0),
               *stays = with_const(b, HD_IR_EQ, offset, 0);
    hd_ir_inst *mirror = with_const(b, HD_IR_LSHR, with_const(b, HD_IR_ASHR, offset, 31), 27);
    mask = choose(b, down, hd_ir_unary(b, HD_IR_REVERSE, mask), mask);
    hd_ir_inst *one = word(b, 1), *window = choose(b, stays, one, word(b, UINT32_MAX));
    mask = binary(b, HD_IR_AND, mask,
                  binary(b, HD_IR_SHL, window, binary(b, HD_IR_XOR, base, mirror)));
    hd_ir_inst *count =
        binary(b, HD_IR_UMAX, binary(b, HD_IR_SMAX, offset, subtract_from(b, 0, offset)), one);
    hd_ir_inst *position =
        binary(b, HD_IR_XOR, find_set_bit(b, mask, binary(b, HD_IR_SUB, count, one)), mirror);
    hd_ir_inst *found = binary(b, HD_IR_ULE, count, hd_ir_unary(b, HD_IR_POPCOUNT, mask));
    hd_ptx_result(l, type, choose(b, found, position, word(b, UINT32_MAX)));
}

static hd_ir_inst *low_ones(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *length)
{
    return invert(b, binary(b, HD_IR_SHL, constant(b, type, UINT64_MAX), length));
}

static hd_ir_inst *extract(hd_ir_builder *b, hd_ir_inst *x, hd_ir_inst *position,
                           hd_ir_inst *length, bool is_signed)
{
    if (!is_signed) {
        hd_ir_inst *shifted = binary(b, HD_IR_LSHR, x, position);
        return binary(b, HD_IR_AND, shifted, low_ones(b, x->type, length));
    }
    hd_ir_inst *end = with_const(b, HD_IR_UMIN, binary(b, HD_IR_ADD, position, length), bits_of(x));
    hd_ir_inst *above = subtract_from(b, bits_of(x), end), *raised = binary(b, HD_IR_SHL, x, above);
    hd_ir_inst *field = binary(b, HD_IR_ASHR, raised, binary(b, HD_IR_ADD, above, position));
    hd_ir_inst *empty = with_const(b, HD_IR_EQ, length, 0);
    return choose(b, empty, constant(b, x->type, 0), field);
}

/* A field's position or length. The ISA takes its low byte, but for a 64-bit value a GPU takes it
 * whole. */
static hd_ir_inst *extent_source(hd_ptx_lowering *l, uint32_t index, hd_ptx_type type)
{
    hd_ir_op limit = hd_ptx_types[type].bits == 64 ? HD_IR_UMIN : HD_IR_AND;
    return with_const(l->b, limit, hd_ptx_source(l, index, HD_PTX_U32), 0xFF);
}

void hd_ptx_lower_bfe(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_WORD_TYPES | HD_PTX_LONG_TYPES);
    hd_ir_inst *x = hd_ptx_source(l, 1, type), *position = extent_source(l, 2, type);
    hd_ptx_result(l, type,
                  extract(l->b, x, position, extent_source(l, 3, type), is_signed_type(type)));
}

void hd_ptx_lower_bfi(hd_ptx_lowering *l)
{
    hd_ir_builder *b = l->b;
    hd_ptx_type type = hd_ptx_take_type(l, WIDE_BIT_TYPES);
    hd_ir_inst *field = hd_ptx_source(l, 1, type), *into = hd_ptx_source(l, 2, type);
    hd_ir_inst *position = extent_source(l, 3, type);
    hd_ir_inst *mask =
        binary(b, HD_IR_SHL, low_ones(b, into->type, extent_source(l, 4, type)), position);
    hd_ir_inst *placed = binary(b, HD_IR_AND, binary(b, HD_IR_SHL, field, position), mask);
    hd_ptx_result(l, type,
                  binary(b, HD_IR_OR, placed, binary(b, HD_IR_AND, into, invert(b, mask))));
}

/* A count of bits, taken modulo 32 or limited to 32. */
static hd_ir_inst *count_source(hd_ptx_lowering *l, uint32_t index, bool clamps)
{
    return with_const(l->b, clamps ? HD_IR_UMIN : HD_IR_AND, hd_ptx_source(l, index, HD_PTX_U32),
                      clamps ? 32 : 31);
}

void hd_ptx_lower_szext(hd_ptx_lowering *l)
{
    bool clamps = hd_ptx_need_either(l, "wrap", "clamp");
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_WORD_TYPES);
    hd_ir_inst *x = hd_ptx_source(l, 1, type), *length = count_source(l, 2, clamps);
    hd_ptx_result(l, type, extract(l->b, x, word(l->b, 0), length, is_signed_type(type)));
}

void hd_ptx_lower_bmsk(hd_ptx_lowering *l)
{
    bool clamps = hd_ptx_need_either(l, "wrap", "clamp");
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ir_inst *ones = low_ones(l->b, HD_IR_I32, count_source(l, 2, clamps));
    hd_ptx_result(l, type, binary(l->b, HD_IR_SHL, ones, count_source(l, 1, clamps)));
}

/* prmt with a constant selector. Adjacent bytes that stay adjacent share one shift and one mask. */
static hd_ir_inst *permute_known(hd_ir_builder *b, hd_ir_inst *const words[2], unsigned selector)
{
    hd_ir_inst *result = word(b, 0);
    for (unsigned to = 0, run; to < 4; to += run) {
        unsigned nibble = selector >> 4 * to & 15, from = nibble & 3;
        hd_ir_inst *moved = words[nibble >> 2 & 1];
        run = 1;
        if (nibble & 8) {
            moved = bit_field(b, moved, 8 * from + 7, 1, true);
        } else {
            while (to + run < 4 && from + run < 4 &&
                   (selector >> 4 * (to + run) & 15) == nibble + run)
                run++;
            moved = from > to ? with_const(b, HD_IR_LSHR, moved, 8 * (from - to))
                              : with_const(b, HD_IR_SHL, moved, 8 * (to - from));
        }
        result = binary(b, HD_IR_OR, result,
                        with_const(b, HD_IR_AND, moved, hd_low_bits(8 * run) << 8 * to));
    }
    return result;
}

static hd_ir_inst *permute(hd_ir_builder *b, hd_ir_inst *const words[2], hd_ir_inst *selector)
{
    hd_ir_inst *result = word(b, 0);
    for (unsigned to = 0; to < 4; to++) {
        hd_ir_inst *nibble = with_const(b, HD_IR_LSHR, selector, 4 * to);
        hd_ir_inst *second = with_const(b, HD_IR_NE, with_const(b, HD_IR_AND, nibble, 4), 0);
        hd_ir_inst *shift = with_const(b, HD_IR_SHL, with_const(b, HD_IR_AND, nibble, 3), 3);
        hd_ir_inst *byte = binary(b, HD_IR_LSHR, choose(b, second, words[1], words[0]), shift);
        hd_ir_inst *spreads = with_const(b, HD_IR_NE, with_const(b, HD_IR_AND, nibble, 8), 0);
        byte = with_const(b, HD_IR_AND, choose(b, spreads, bit_field(b, byte, 7, 1, true), byte),
                          0xFF);
        result = binary(b, HD_IR_OR, result, with_const(b, HD_IR_SHL, byte, 8 * to));
    }
    return result;
}

void hd_ptx_lower_prmt(hd_ptx_lowering *l)
{
    /* A mode offers four permutations, chosen by the selector's low two bits. Each is given here as
     * the 16-bit selector of a plain prmt, the first in the lowest bits. */
    static const struct {
        const char *word;
        uint64_t selectors;
    } modes[] = {{"f4e", 0x6543543243213210}, {"b4e", 0x0123701267015670},
                 {"rc8", 0x3333222211110000}, {"ecl", 0x3333322232113210},
                 {"ecr", 0x3210221011100000}, {"rc16", 0x3232101032321010}};
    hd_ir_builder *b = l->b;
    uint64_t selectors = 0;
    for (size_t i = 0; i < HD_COUNT(modes) && !selectors; i++)
        selectors = hd_ptx_take(l, modes[i].word) ? modes[i].selectors : 0;
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ir_inst *words[2];
    words[0] = hd_ptx_source(l, 1, type);
    words[1] = hd_ptx_source(l, 2, type);
    hd_ir_inst *selector = hd_ptx_source(l, 3, type);
    if (selectors) {
        hd_ir_inst *shift = with_const(b, HD_IR_SHL, with_const(b, HD_IR_AND, selector, 3), 4);
        selector = resize(b, HD_IR_I32, false,
                          binary(b, HD_IR_LSHR, constant(b, HD_IR_I64, selectors), shift));
    }
    hd_ptx_result(l, type,
                  is_const(selector) ? permute_known(b, words, (unsigned)selector->imm)
                                     : permute(b, words, selector));
}
