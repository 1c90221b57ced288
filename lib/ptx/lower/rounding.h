/* Rounding in every direction and to every format, from IR that rounds only to nearest. */
#ifndef HD_PTX_LOWER_ROUNDING_H
#define HD_PTX_LOWER_ROUNDING_H

#include "ptx/lower/frame.h"

/* Besides hd_ir_rounding: toward zero, with the last bit set if anything was lost. A value rounded
 * so to two or more spare bits can be rounded again, in any direction, as if it were exact. */
enum { HD_PTX_TO_ODD = HD_IR_UPWARD + 1 };

/* FADD, FMUL, FMA, FDIV or FSQRT, of f32 or f64. Only FMA of f32 can round to odd. */
hd_ir_inst *hd_ptx_rounded(hd_ir_builder *b, hd_ir_op op, int rounding,
                           hd_ir_inst *const operands[3]);
/* x * y + z rounded to odd, for f32 values that came from f16. */
hd_ir_inst *hd_ptx_half_fma(hd_ir_builder *b, hd_ir_inst *const operands[3]);

hd_ir_inst *hd_ptx_double_to_single(hd_ir_builder *b, hd_ir_inst *x, int rounding);
/* An f32 to the bits of F16 or BF16. */
hd_ir_inst *hd_ptx_single_to_half(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *x, int rounding);
hd_ir_inst *hd_ptx_integer_to_float(hd_ir_builder *b, hd_ir_type type, bool is_signed,
                                    hd_ir_inst *x, int rounding);

/* An integer without its lowest `dropped` bits, rounded to nearest even. */
hd_ir_inst *hd_ptx_round_bits(hd_ir_builder *b, hd_ir_inst *bits, unsigned dropped);

/* Makes a subnormal a zero of its sign: in a float, or in the bits of an F16. */
hd_ir_inst *hd_ptx_flush(hd_ir_builder *b, hd_ir_inst *x);
/* To [0, 1], with a NaN becoming 0. */
hd_ir_inst *hd_ptx_saturate(hd_ir_builder *b, hd_ir_inst *x);
/* What is not above 0 becomes +0, but a NaN stays. */
hd_ir_inst *hd_ptx_rectify(hd_ir_builder *b, hd_ir_inst *x);
/* An element of a scalar or packed float, as an f32 or f64. */
hd_ir_inst *hd_ptx_float_element(hd_ir_builder *b, hd_ptx_type type, hd_ir_inst *packed,
                                 uint32_t index, bool flush);

#endif
