/* An mbarrier is 64 bits of shared memory, which only its block's worker touches. So an arrival
 * releases, and a wait acquires, with no fence. */
#include "device/helper.h"
#include "ir/helpers/runtime.h"

#include <cuda.h>
#include <string.h>

/* The ISA allows 20 bits, but the toolkit's awbarrier keeps two counts in 29. */
#define MAX_COUNT ((1U << 29) - 1)

/* Also the state that an arrival returns: the object as it was before. */
typedef struct mbarrier {
    uint32_t pending;
    uint32_t expected : 31, phase : 1;
} mbarrier;

static mbarrier unpack(uint64_t bits)
{
    mbarrier state;
    memcpy(&state, &bits, sizeof state);
    return state;
}

static uint64_t arrive(hd_warp *warp, mbarrier *object, uint32_t count, bool drop)
{
    uint64_t before;
    memcpy(&before, object, sizeof before);
    if (count > object->pending)
        hd_warp_fault(warp, CUDA_ERROR_LAUNCH_FAILED,
                      "%u arrivals at an mbarrier that expects %u more", count, object->pending);
    if (drop)
        object->expected -= count;
    object->pending -= count;
    if (!object->pending) {
        object->pending = object->expected;
        object->phase ^= 1;
    }
    return before;
}

static uint64_t operate(hd_warp *warp, hd_ir_mbarrier operation, uint32_t offset, uint64_t argument)
{
    if (operation == HD_IR_MBARRIER_PENDING_COUNT)
        return unpack(argument).pending;
    if (offset % sizeof(mbarrier))
        hd_warp_fault(warp, CUDA_ERROR_MISALIGNED_ADDRESS, "an mbarrier at shared offset %u",
                      offset);
    if ((uint64_t)offset + sizeof(mbarrier) > warp->block->shared_bytes)
        hd_warp_fault(warp, CUDA_ERROR_ILLEGAL_ADDRESS,
                      "an mbarrier at offset %u of the %u bytes of shared memory", offset,
                      warp->block->shared_bytes);
    mbarrier *object = (mbarrier *)(warp->block->shared + offset);
    uint32_t count = (uint32_t)argument;
    switch (operation) {
    case HD_IR_MBARRIER_INIT:
        if (count > MAX_COUNT)
            hd_warp_fault(warp, CUDA_ERROR_LAUNCH_FAILED, "an mbarrier cannot count to %u", count);
        *object = (mbarrier){.pending = count, .expected = count};
        return 0;
    case HD_IR_MBARRIER_ARRIVE: return arrive(warp, object, count, false);
    case HD_IR_MBARRIER_ARRIVE_DROP: return arrive(warp, object, count, true);
    case HD_IR_MBARRIER_TEST: return unpack(argument).phase != object->phase;
    case HD_IR_MBARRIER_TEST_PARITY: return (argument & 1) != object->phase;
    /* Invalidation changes nothing. Programs destroy a barrier while slower warps still use it,
     * which on a GPU they get away with. */
    default: return 0;
    }
}

void hd_helper_mbarrier(hd_warp *warp, const hd_helper_call *call)
{
    HD_FOR_LANES (lane, call->mask) {
        uint64_t result =
            operate(warp, (hd_ir_mbarrier)call->modifier, (uint32_t)call->operands[0][lane],
                    call->operand_count > 1 ? call->operands[1][lane] : 0);
        if (call->result_count)
            call->results[0][lane] = result;
    }
}
