/* Stream memory operations: writing a word, and waiting for one to take a value. */
#include "core/queue/command.h"

#include "core/base/backend.h"
#include "util/system.h"

enum { MAX_BATCH = 256, FIRST_NAP_NS = 2000, LONGEST_NAP_NS = 500000 };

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

/* Consumes the command's operations up to a wait that is not yet satisfied. */
static bool advance(hd_command *command)
{
    for (hd_memory_ops *left = &command->work.memory_ops; left->count; left->count--, left->ops++) {
        switch (left->ops->operation) {
        case CU_STREAM_MEM_OP_WAIT_VALUE_32:
        case CU_STREAM_MEM_OP_WAIT_VALUE_64:
            if (!is_satisfied(left->ops))
                return false;
            break;
        case CU_STREAM_MEM_OP_WRITE_VALUE_32:
        case CU_STREAM_MEM_OP_WRITE_VALUE_64: write_word(command, left->ops); break;
        default: break; /* a barrier: the accesses above are ordered already */
        }
    }
    return true;
}

/* The lock lets hd_memory_ops_awaited see every stream's waits at one moment. */
static bool advance_with_lock(hd_command *command)
{
    hd_lock();
    bool finished = advance(command);
    hd_unlock();
    return finished;
}

CUdeviceptr hd_memory_ops_awaited(const hd_command *command)
{
    if (command->work.kind != HD_WORK_MEMORY_OPS || !command->work.memory_ops.count)
        return 0;
    const CUstreamBatchMemOpParams *op = command->work.memory_ops.ops;
    bool is_wait = op->operation == CU_STREAM_MEM_OP_WAIT_VALUE_32 ||
                   op->operation == CU_STREAM_MEM_OP_WAIT_VALUE_64;
    return is_wait && !is_satisfied(op) ? op->waitValue.address : 0;
}

/* Whoever writes the word tells nobody, so it has to be polled. */
static void poll_until_done(hd_task *task)
{
    hd_command *command = HD_CONTAINER(task, hd_command, task);
    for (uint64_t nap = FIRST_NAP_NS; !command->context->error && (hd_memory_ops_awaited(command) ||
                                                                   !advance_with_lock(command));
         nap = HD_MIN(nap + nap / 4, LONGEST_NAP_NS))
        hd_sleep_ns(nap);
    hd_command_finish(command);
}

void hd_memory_ops_start(hd_command *command)
{
    if (advance_with_lock(command))
        hd_command_finish(command);
    else
        hd_command_continue_on_task(command, poll_until_done);
}
