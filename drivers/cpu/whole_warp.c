/* Calling a helper that needs all 32 lanes, such as a matrix multiplication, from a split warp.
 *
 * Lanes that have competed for a lock, say, are left in several parts, each a fiber with its own
 * registers, and the parts never merge again. So the part with the lowest lane allocates one table
 * of operands and results, and shuffles its address to the others. Each part copies in its lanes'
 * operands, the first makes the call, and each copies out its results. They meet between those
 * steps, and once more before the table is freed. */
#include "drivers/cpu/protocol.h"
#include "util/alloc.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* Waits for the other parts. The lanes of one part all give, and get, the same. */
static uint32_t meet(hd_warp *warp, hd_ir_op op, uint32_t value, uint32_t source)
{
    hd_exchange exchange = {.op = op};
    HD_FOR_LANES (lane, warp->lanes) {
        exchange.members[lane] = HD_ALL_LANES;
        exchange.value[lane] = value;
        exchange.source[lane] = source;
    }
    hd_warp_meet(warp, warp->lanes, &exchange);
    return (uint32_t)exchange.result[__builtin_ctz(warp->lanes)];
}

static void copy_lanes(hd_lanes *to, const hd_lanes *from, uint32_t rows, uint32_t mask)
{
    for (uint32_t row = 0; row < rows; row++)
        HD_FOR_LANES (lane, mask)
            to[row][lane] = from[row][lane];
}

void hd_cpu_call_as_whole_warp(hd_warp *warp, const hd_helper_call *call, hd_ir_helper helper)
{
    if (call->mask != warp->lanes || warp->lanes == warp->live) {
        hd_helper_table[helper](warp, call);
        return;
    }
    uint32_t present = meet(warp, HD_IR_BALLOT, true, 0), leader = (uint32_t)__builtin_ctz(present);
    bool leads = call->mask >> leader & 1;
    hd_lanes *pool =
        leads ? hd_calloc(call->operand_count + call->result_count, sizeof *pool) : NULL;
    if (leads && !pool)
        hd_warp_fault(warp, CUDA_ERROR_OUT_OF_MEMORY, "no memory for a matrix instruction");
    uint32_t words[2];
    memcpy(words, &pool, sizeof words);
    for (size_t i = 0; i < HD_COUNT(words); i++)
        words[i] = meet(warp, HD_IR_SHUFFLE, words[i], leader);
    memcpy(&pool, words, sizeof words);

    hd_helper_call whole = *call;
    whole.operands = pool;
    whole.results = pool + call->operand_count;
    whole.mask = present;
    copy_lanes(pool, call->operands, call->operand_count, call->mask);
    meet(warp, HD_IR_WARP_SYNC, 0, 0);
    if (leads)
        hd_helper_table[helper](warp, &whole);
    meet(warp, HD_IR_WARP_SYNC, 0, 0);
    copy_lanes(call->results, whole.results, call->result_count, call->mask);
    meet(warp, HD_IR_WARP_SYNC, 0, 0);
    if (leads)
        free(pool);
}
