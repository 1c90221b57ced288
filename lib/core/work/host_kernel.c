#include "core/work/host_kernel.h"

#include "core/base/backend.h"
#include "core/memory/memory.h"
#include "core/work/watchdog.h"
#include "simt/job.h"
#include "util/alloc.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

typedef struct host_kernel {
    hd_work work;
    const hd_host_code *code;
    uint64_t parts;
    const void *arguments;
    size_t argument_bytes;
} host_kernel;

/* The `state` of its command. */
struct hd_host_run {
    hd_job job;
    hd_command *command;
    hd_watch watch;
    hd_reach_user reach;
    /* The allocations that it has named, by id. Nothing catches a part's bad access, so they stay
     * mapped even if the program frees one too soon. */
    hd_map held;
};

static const host_kernel *kernel_of(const hd_host_run *run)
{
    return (const host_kernel *)run->command->work;
}

/* `detail` follows the kernel's name in the message. */
static bool fail(const hd_host_run *run, CUresult error, const char *detail)
{
    char message[512];
    snprintf(message, sizeof message, "%.200s: %s", kernel_of(run)->code->name, detail);
    hd_context_fail(run->command->context, error, message);
    return false;
}

static bool refuse(const hd_host_run *run, uint64_t address, bool writes, const char *reason)
{
    char detail[300];
    snprintf(detail, sizeof detail, "illegal %s at address 0x%" PRIx64 ": %s",
             writes ? "write" : "read", address, reason);
    return fail(run, CUDA_ERROR_ILLEGAL_ADDRESS, detail);
}

/* Between two allocations, any in the same window keeps their segment mapped. */
static bool hold(hd_host_run *run, uint64_t address, hd_window window)
{
    hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    if (!allocation)
        allocation = hd_memory_find_overlap(hd_pointer((uint64_t)window.start),
                                            (size_t)(window.end - window.start));
    if (!allocation || hd_map_get(&run->held, allocation->id))
        return true;
    if (!hd_map_put(&run->held, allocation->id, allocation))
        return fail(run, CUDA_ERROR_OUT_OF_MEMORY, "no memory to keep track of its arguments");
    hd_object_retain(&allocation->object);
    return true;
}

/* Goes through the range from window to window. Nearly always the first one covers all of it. */
static bool confine(hd_host_run *run, const hd_host_range *range, bool writes)
{
    const uint64_t first = hd_address(range->address);
    uint64_t end;
    if (__builtin_mul_overflow(range->rows - 1, range->pitch, &end) ||
        __builtin_add_overflow(end, range->bytes, &end) || __builtin_add_overflow(end, first, &end))
        return refuse(run, first, writes, "the range is longer than the address space");
    for (uint64_t at = first; at < end;) {
        hd_permit permit = hd_find_window(run->command->context, at, writes);
        if (permit.refusal)
            return refuse(run, at, writes, permit.refusal);
        if (!hold(run, at, permit.window))
            return false;
        at = (uint64_t)permit.window.end;
        /* What lies between two rows is not used, so it may be anybody's. */
        uint64_t column = range->pitch ? (at - first) % range->pitch : 0;
        if (column >= range->bytes && at < end)
            at += range->pitch - column;
    }
    return true;
}

static bool use(hd_host_run *run, hd_host_range range, bool writes)
{
    const hd_command *command = run->command;
    if (!range.bytes || command->context->error)
        return !command->context->error;
    range.rows = HD_MAX(range.rows, 1);
    const uint64_t address = hd_address(range.address);
    /* First, so that `heddle check` can say what is wrong with a range that is then refused. */
    HD_REPORT(command->context, .kind = writes ? HEDDLE_EVENT_FILL : HEDDLE_EVENT_COPY,
              .stream = hd_command_stream_id(command), .command = command->id,
              .name = kernel_of(run)->code->name, .address = writes ? address : 0,
              .source = writes ? 0 : address, .bytes = range.bytes, .rows = range.rows, .slices = 1,
              .pitch = range.pitch, .source_pitch = range.pitch);
    hd_lock();
    bool allowed = confine(run, &range, writes);
    hd_unlock();
    return allowed;
}

bool hd_host_reads(hd_host_run *run, hd_host_range range)
{
    return use(run, range, false);
}

bool hd_host_writes(hd_host_run *run, hd_host_range range)
{
    return use(run, range, true);
}

static void run_part(hd_job *job, uint64_t part)
{
    hd_assert_unlocked();
    const hd_host_run *run = (const hd_host_run *)job;
    const host_kernel *kernel = kernel_of(run);
    CUresult status = kernel->code->run_part(kernel->arguments, part);
    if (status) {
        char detail[64];
        snprintf(detail, sizeof detail, "part %" PRIu64 " failed with error %d", part, (int)status);
        fail(run, status, detail);
    }
}

static void finished(hd_job *job)
{
    hd_command_finish(((hd_host_run *)job)->command);
}

static void admit(hd_command *command)
{
    hd_host_run *run = command->state;
    run->command = command;
    run->job = (hd_job){.run_part = run_part,
                        .finished = finished,
                        .parts = kernel_of(run)->parts,
                        .priority = hd_command_priority(command),
                        .cancelled = &command->context->cancelled};
    if (hd_watchdog_add(&run->watch, command))
        run->job.clock = &run->watch.clock;
    hd_reach_begin_use(&run->reach);
    hd_workers_engage(run->job.parts);
}

static void start(hd_command *command)
{
    hd_host_run *run = command->state;
    const host_kernel *kernel = kernel_of(run);
    kernel->code->declare(run, kernel->arguments);
    if (!command->context->error) {
        if (hd_job_submit(&run->job))
            return;
        fail(run, CUDA_ERROR_OUT_OF_MEMORY, "no worker could be started");
    }
    hd_command_finish(command);
}

static void retire(hd_command *command)
{
    hd_host_run *run = command->state;
    hd_workers_disengage(run->job.parts);
    hd_reach_end_use(&run->reach);
    hd_watchdog_remove(&run->watch);
    for (size_t i = 0; i < run->held.capacity; i++)
        hd_object_release(run->held.slots[i].value);
    hd_map_free(&run->held);
}

static const char *name_of(const hd_work *work)
{
    return ((const host_kernel *)work)->code->name;
}

static size_t argument_bytes_of(const hd_work *work)
{
    return ((const host_kernel *)work)->argument_bytes;
}

static void adopt(hd_work *copy, void *extra)
{
    host_kernel *kernel = (host_kernel *)copy;
    if (kernel->argument_bytes)
        memcpy(extra, kernel->arguments, kernel->argument_bytes);
    kernel->arguments = extra;
    if (kernel->code->retain)
        kernel->code->retain(kernel->arguments);
}

static void release(hd_work *copy)
{
    const host_kernel *kernel = (const host_kernel *)copy;
    if (kernel->code->release)
        kernel->code->release(kernel->arguments);
}

/* In a graph it is a kernel's node, as a GPU's library calls are. */
static const hd_work_type host_kernel_type = {.size = sizeof(host_kernel),
                                              .state_bytes = sizeof(hd_host_run),
                                              .is_launch = true,
                                              .uses_memory = true,
                                              .is_captured = true,
                                              .node_type = CU_GRAPH_NODE_TYPE_KERNEL,
                                              .name_of = name_of,
                                              .extra_bytes = argument_bytes_of,
                                              .adopt = adopt,
                                              .release = release,
                                              .admit = admit,
                                              .start = start,
                                              .retire = retire};

CUresult hd_host_kernel_launch(hd_stream *stream, const hd_host_code *code, uint64_t parts,
                               const void *arguments, size_t argument_bytes)
{
    const host_kernel kernel = {
        {.type = &host_kernel_type}, code, parts, arguments, argument_bytes};
    return parts ? hd_stream_submit(stream, &kernel.work) : hd_stream_submit_nothing(stream);
}
