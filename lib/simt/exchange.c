/* Shuffles, votes, matches and reductions, for lanes that have met. */
#include "simt/warp.h"

static uint32_t ballot(const hd_exchange *exchange, uint32_t mask)
{
    uint32_t votes = 0;
    HD_FOR_LANES (lane, mask)
        votes |= (uint32_t)(exchange->value[lane] & 1) << lane;
    return votes;
}

static uint32_t match(const hd_exchange *exchange, uint32_t members, uint64_t value)
{
    uint32_t equal = 0;
    HD_FOR_LANES (lane, members)
        equal |= (uint32_t)(exchange->value[lane] == value) << lane;
    return equal;
}

static uint32_t reduce(const hd_exchange *exchange, uint32_t members)
{
    uint64_t total = (uint32_t)exchange->value[__builtin_ctz(members)];
    HD_FOR_LANES (lane, members & (members - 1))
        total = hd_ir_evaluate_combine((hd_ir_combine)exchange->imm, HD_IR_I32, total,
                                       (uint32_t)exchange->value[lane]);
    return (uint32_t)total;
}

void hd_exchange_evaluate(hd_exchange *exchange, uint32_t mask)
{
    switch (exchange->op) {
    case HD_IR_SHUFFLE:
        HD_FOR_LANES (lane, mask) {
            uint32_t source = exchange->source[lane] % HD_WARP_SIZE;
            exchange->result[lane] = mask >> source & 1 ? exchange->value[source] : 0;
        }
        break;
    case HD_IR_BALLOT: {
        uint32_t votes = ballot(exchange, mask);
        HD_FOR_LANES (lane, mask)
            exchange->result[lane] = votes & exchange->members[lane];
        break;
    }
    case HD_IR_MATCH:
        HD_FOR_LANES (lane, mask)
            exchange->result[lane] =
                match(exchange, mask & (uint32_t)exchange->members[lane], exchange->value[lane]);
        break;
    case HD_IR_REDUCE: {
        uint32_t reduced = 0, total = 0;
        HD_FOR_LANES (lane, mask) {
            uint32_t members = mask & (uint32_t)exchange->members[lane];
            if (members != reduced)
                total = members ? reduce(exchange, members) : 0;
            reduced = members;
            exchange->result[lane] = total;
        }
        break;
    }
    default: break;
    }
}
