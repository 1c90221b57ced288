#include "core/work/memory_ops.h"

#include "core/base/backend.h"
#include "core/memory/memory.h"
#include "core/queue/command.h"
#include "simt/signals.h"

#include <string.h>

enum { MAX_BATCH = 256 };

static size_t width_of(const CUstreamBatchMemOpParams *op)
{
    return op->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64 ||
                   op->operation == CU_STREAM_MEM_OP_WRITE_VALUE_64
               ? sizeof(uint64_t)
               : sizeof(uint32_t);
}

static CUresult check_word(CUdeviceptr address, size_t width, bool written)
{
    hd_allocation *allocation;
    HD_TRY(hd_memory_find_range(hd_pointer(address), width, &allocation));
    return address % width || (written && allocation->read_only) ? CUDA_ERROR_INVALID_VALUE
                                                                 : CUDA_SUCCESS;
}

static CUresult check(const CUstreamBatchMemOpParams *op)
{
    switch (op->operation) {
    case CU_STREAM_MEM_OP_WAIT_VALUE_32:
    case CU_STREAM_MEM_OP_WAIT_VALUE_64:
        if (op->waitValue.flags & CU_STREAM_WAIT_VALUE_FLUSH)
            return CUDA_ERROR_NOT_SUPPORTED;
        return op->waitValue.flags > CU_STREAM_WAIT_VALUE_NOR
                   ? CUDA_ERROR_INVALID_VALUE
                   : check_word(op->waitValue.address, width_of(op), false);
    case CU_STREAM_MEM_OP_WRITE_VALUE_32:
    case CU_STREAM_MEM_OP_WRITE_VALUE_64:
        return op->writeValue.flags > CU_STREAM_WRITE_VALUE_NO_MEMORY_BARRIER
                   ? CUDA_ERROR_INVALID_VALUE
                   : check_word(op->writeValue.address, width_of(op), true);
    case CU_STREAM_MEM_OP_BARRIER: return CUDA_SUCCESS;
    case CU_STREAM_MEM_OP_FLUSH_REMOTE_WRITES: return CUDA_ERROR_NOT_SUPPORTED;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult hd_memory_ops_check(const hd_memory_ops *ops)
{
    if (ops->count > MAX_BATCH || (ops->count && !ops->ops))
        return CUDA_ERROR_INVALID_VALUE;
    for (uint32_t i = 0; i < ops->count; i++)
        HD_TRY(check(&ops->ops[i]));
    return CUDA_SUCCESS;
}

static bool is_satisfied(const CUstreamBatchMemOpParams *op)
{
    const void *word = hd_pointer(op->waitValue.address);
    unsigned bits = 8 * (unsigned)width_of(op);
    uint64_t wanted = bits == 64 ? op->waitValue.value64 : op->waitValue.value;
    uint64_t found = bits == 64 ? __atomic_load_n((const uint64_t *)word, __ATOMIC_ACQUIRE)
                                : __atomic_load_n((const uint32_t *)word, __ATOMIC_ACQUIRE);
    switch (op->waitValue.flags) {
    case CU_STREAM_WAIT_VALUE_EQ: return found == wanted;
    case CU_STREAM_WAIT_VALUE_AND: return (found & wanted) != 0;
    case CU_STREAM_WAIT_VALUE_NOR: return (~(found | wanted) & hd_low_bits(bits)) != 0;
    default: return hd_sign_extend(found - wanted, bits) >= 0; /* cyclic, so counters may wrap */
    }
}

static void write_word(const hd_command *command, const CUstreamBatchMemOpParams *op)
{
    void *word = hd_pointer(op->writeValue.address);
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_FILL, .stream = hd_command_stream_id(command),
              .command = command->id, .address = op->writeValue.address, .bytes = width_of(op),
              .rows = 1, .slices = 1);
    if (width_of(op) == sizeof(uint64_t))
        __atomic_store_n((uint64_t *)word, op->writeValue.value64, __ATOMIC_SEQ_CST);
    else
        __atomic_store_n((uint32_t *)word, op->writeValue.value, __ATOMIC_SEQ_CST);
}

static bool is_wait(const CUstreamBatchMemOpParams *op)
{
    return op->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
           op->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
}

/* Null after the last. A command's `state` is how many it has done. */
static const CUstreamBatchMemOpParams *next_op(const hd_command *command)
{
    const hd_memory_ops *batch = (const hd_memory_ops *)command->work;
    const uint32_t *done = command->state;
    return *done < batch->count ? &batch->ops[*done] : NULL;
}

static CUdeviceptr awaited_word(const hd_command *command)
{
    const CUstreamBatchMemOpParams *op = next_op(command);
    return op && is_wait(op) && !is_satisfied(op) ? op->waitValue.address : 0;
}

/* Does the operations up to a wait that is not yet satisfied. A barrier has nothing to do, since
 * the accesses are ordered already. The lock lets stall.c see every stream's waits at one moment.
 */
static bool advance(hd_command *command)
{
    if (awaited_word(command))
        return false;
    hd_signals_begin_writing();
    hd_lock();
    const CUstreamBatchMemOpParams *op;
    for (; (op = next_op(command)) && !awaited_word(command); ++*(uint32_t *)command->state)
        if (!is_wait(op) && op->operation != CU_STREAM_MEM_OP_BARRIER)
            write_word(command, op);
    hd_unlock();
    hd_signals_end_writing();
    return !op;
}

static size_t ops_bytes(const hd_work *work)
{
    return ((const hd_memory_ops *)work)->count * sizeof(CUstreamBatchMemOpParams);
}

static void adopt(hd_work *copy, void *extra)
{
    hd_memory_ops *batch = (hd_memory_ops *)copy;
    if (batch->count)
        memcpy(extra, batch->ops, ops_bytes(copy));
    batch->ops = extra;
}

const hd_work_type hd_memory_ops_type = {.name = "memory operations",
                                         .size = sizeof(hd_memory_ops),
                                         .state_bytes = sizeof(uint32_t),
                                         .is_captured = true,
                                         .node_type = CU_GRAPH_NODE_TYPE_BATCH_MEM_OP,
                                         .extra_bytes = ops_bytes,
                                         .adopt = adopt,
                                         .start = hd_command_poll,
                                         .poll = advance,
                                         .awaited_word = awaited_word};
