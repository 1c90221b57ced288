/* Double-precision operations that round in a given direction, by the host's own rounding mode. */
#include "device/helper.h"
#include "ir/helpers/arithmetic.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

static double operand(const hd_helper_call *call, uint32_t index, uint32_t lane)
{
    double value = 0;
    if (index < call->operand_count)
        memcpy(&value, &call->operands[index][lane], sizeof value);
    return value;
}

void hd_helper_directed(hd_warp *warp, const hd_helper_call *call)
{
    (void)warp;
    static const int modes[] = {[HD_IR_NEAREST_EVEN] = FE_TONEAREST,
                                [HD_IR_TOWARD_ZERO] = FE_TOWARDZERO,
                                [HD_IR_DOWNWARD] = FE_DOWNWARD,
                                [HD_IR_UPWARD] = FE_UPWARD};
    const hd_directed directed = {call->modifier};
    const hd_ir_op op = directed.op;
    int before = fegetround();
    fesetround(modes[directed.rounding]);
    HD_FOR_LANES (lane, call->mask) {
        /* Volatile keeps the compiler from moving the arithmetic across a change of mode. */
        volatile double x = operand(call, 0, lane);
        double y = operand(call, 1, lane);
        volatile double rounded = op == HD_IR_FMUL   ? x * y
                                  : op == HD_IR_FDIV ? x / y
                                  : op == HD_IR_FMA  ? fma(x, y, operand(call, 2, lane))
                                                     : sqrt(x);
        double result = rounded;
        memcpy(&call->results[0][lane], &result, sizeof result);
    }
    fesetround(before);
}
