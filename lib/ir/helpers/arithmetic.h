/* The DIRECTED helper's modifier. */
#ifndef HD_IR_HELPERS_ARITHMETIC_H
#define HD_IR_HELPERS_ARITHMETIC_H

#include "ir/ir.h"

typedef union hd_directed {
    uint32_t modifier;
    struct {
        uint32_t rounding : 8; /* hd_ir_rounding */
        uint32_t op : 24;      /* hd_ir_op */
    };
} hd_directed;

/* 0 for an operation that the helper does not do. */
static inline uint32_t hd_directed_operand_count(hd_directed directed)
{
    switch (directed.op) {
    case HD_IR_FSQRT: return 1;
    case HD_IR_FMUL:
    case HD_IR_FDIV: return 2;
    case HD_IR_FMA: return 3;
    default: return 0;
    }
}

#endif
