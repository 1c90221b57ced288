/* Emitting IR with constants folded, so that one general expansion of an instruction shrinks to a
 * shift or a mask when its operands are known. */
#ifndef HD_PTX_LOWER_EMIT_H
#define HD_PTX_LOWER_EMIT_H

#include "ir/builder.h"

static inline bool is_const(const hd_ir_inst *x)
{
    return x->op == HD_IR_CONST;
}

static inline unsigned bits_of(const hd_ir_inst *x)
{
    return hd_ir_bits(x->type);
}

static inline hd_ir_inst *constant(hd_ir_builder *b, hd_ir_type type, uint64_t bits)
{
    return hd_ir_const(b, type, bits & hd_low_bits(hd_ir_bits(type)));
}

static inline hd_ir_inst *word(hd_ir_builder *b, uint64_t bits)
{
    return constant(b, HD_IR_I32, bits);
}

/* An operation on two integers. */
hd_ir_inst *hd_ptx_emit_binary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y);
/* A conversion that is exact or works on bits; `x` itself if it has the type already. */
hd_ir_inst *hd_ptx_emit_conversion(hd_ir_builder *b, hd_ir_op op, hd_ir_type type, hd_ir_inst *x);

static inline hd_ir_inst *binary(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, hd_ir_inst *y)
{
    return hd_ptx_emit_binary(b, op, x, y);
}

static inline hd_ir_inst *with_const(hd_ir_builder *b, hd_ir_op op, hd_ir_inst *x, uint64_t bits)
{
    bool shifts = op == HD_IR_SHL || op == HD_IR_LSHR || op == HD_IR_ASHR;
    return binary(b, op, x, constant(b, shifts ? HD_IR_I32 : x->type, bits));
}

/* `bits` minus x. */
static inline hd_ir_inst *subtract_from(hd_ir_builder *b, uint64_t bits, hd_ir_inst *x)
{
    return binary(b, HD_IR_SUB, constant(b, x->type, bits), x);
}

static inline hd_ir_inst *invert(hd_ir_builder *b, hd_ir_inst *x)
{
    return with_const(b, HD_IR_XOR, x, UINT64_MAX);
}

static inline hd_ir_inst *choose(hd_ir_builder *b, hd_ir_inst *condition, hd_ir_inst *if_true,
                                 hd_ir_inst *if_false)
{
    if (is_const(condition))
        return condition->imm ? if_true : if_false;
    return hd_ir_ternary(b, HD_IR_SELECT, condition, if_true, if_false);
}

static inline hd_ir_inst *bitcast(hd_ir_builder *b, hd_ir_type type, hd_ir_inst *x)
{
    return hd_ptx_emit_conversion(b, HD_IR_BITCAST, type, x);
}

static inline hd_ir_inst *as_integer(hd_ir_builder *b, hd_ir_inst *x)
{
    return bitcast(b, hd_ir_int_type(bits_of(x)), x);
}

/* Truncates or extends the bits of any value, and gives them any type. */
static inline hd_ir_inst *resize(hd_ir_builder *b, hd_ir_type type, bool is_signed, hd_ir_inst *x)
{
    unsigned bits = hd_ir_bits(type);
    if (bits != bits_of(x)) {
        hd_ir_op op = bits < bits_of(x) ? HD_IR_TRUNC : is_signed ? HD_IR_SEXT : HD_IR_ZEXT;
        x = hd_ptx_emit_conversion(b, op, hd_ir_int_type(bits), as_integer(b, x));
    }
    return bitcast(b, type, x);
}

/* `length` bits of x from `position`, extended to x's size. */
static inline hd_ir_inst *bit_field(hd_ir_builder *b, hd_ir_inst *x, unsigned position,
                                    unsigned length, bool is_signed)
{
    unsigned above = bits_of(x) - position - length;
    if (is_signed)
        return with_const(b, HD_IR_ASHR, with_const(b, HD_IR_SHL, x, above), above + position);
    x = with_const(b, HD_IR_LSHR, x, position);
    return above ? with_const(b, HD_IR_AND, x, hd_low_bits(length)) : x;
}

/* Limits a signed value to the range of a narrower integer. */
static inline hd_ir_inst *clamp_to(hd_ir_builder *b, hd_ir_inst *x, unsigned bits, bool is_signed)
{
    uint64_t most = hd_low_bits(bits - is_signed);
    return with_const(b, HD_IR_SMIN, with_const(b, HD_IR_SMAX, x, is_signed ? ~most : 0), most);
}

static inline hd_ir_inst *compare_float(hd_ir_builder *b, unsigned relations, hd_ir_inst *x,
                                        double y)
{
    return hd_ir_fcmp(b, relations, x, hd_ir_float(b, x->type, y));
}

static inline hd_ir_inst *is_nan(hd_ir_builder *b, hd_ir_inst *x)
{
    return hd_ir_fcmp(b, HD_IR_UNORDERED, x, x);
}

static inline hd_ir_block *new_block(hd_ir_builder *b)
{
    return hd_ir_new_block(b->block->function);
}

/* Goes on in a new block if the condition holds. Returns the block that is taken otherwise. */
static inline hd_ir_block *begin_if(hd_ir_builder *b, hd_ir_inst *condition)
{
    hd_ir_block *then = new_block(b), *otherwise = new_block(b);
    hd_ir_branch(b, condition, then, otherwise);
    b->block = then;
    return otherwise;
}

static inline bool has_ended(const hd_ir_block *block)
{
    return block->last && hd_ir_ops[block->last->op].flags & HD_IR_ENDS;
}

/* Falls through into `block`. */
static inline void continue_in(hd_ir_builder *b, hd_ir_block *block)
{
    if (!has_ended(b->block))
        hd_ir_jump(b, block);
    b->block = block;
}

static inline void trap(hd_ir_builder *b, int status)
{
    hd_ir_emit(b, HD_IR_TRAP, HD_IR_VOID, (uint64_t)status, 0, NULL);
}

#endif
