#include "core/work/host_kernel.h"

#include "core/base/backend.h"
#include "core/memory/memory.h"
#include "core/queue/rest.h"
#include "core/work/watchdog.h"
#include "simt/job.h"
#include "util/alloc.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { SCRATCH_ALIGNMENT = 128, REMEMBERED_SPANS = 4 };

typedef struct host_work {
    hd_work work;
    hd_host_kernel kernel;
    const hd_host_turns *turns; /* null unless it waits for others */
} host_work;

/* Memory that a run has been found to be allowed, all in one allocation that it holds. */
typedef struct span {
    uint64_t start, end;
    bool writable;
} span;

/* The `state` of its command. */
struct hd_host_run {
    hd_job job;
    hd_command *command;
    hd_watch watch;
    hd_reach_user reach;
    /* The allocations that it has named, by id. Nothing catches a part's bad access, so they stay
     * mapped even if the program frees one too soon. */
    hd_map held;
    /* A batch names thousands of matrices in the same few allocations, and these spare the lock. */
    span spans[REMEMBERED_SPANS];
    unsigned span_count;
    void *scratch; /* the latest block; each begins with a pointer to the one before */
    hd_rest rest;
    hd_host_turn turn;
};

static const hd_host_kernel *kernel_of(const hd_host_run *run)
{
    return &((const host_work *)run->command->work)->kernel;
}

static const hd_host_turns *turns_of(const hd_host_run *run)
{
    return ((const host_work *)run->command->work)->turns;
}

/* The command's work is its own copy, so this may be changed. */
static void *arguments_of(const hd_host_run *run)
{
    return (void *)kernel_of(run)->arguments;
}

bool hd_host_fail(hd_host_run *run, CUresult error, const char *format, ...)
{
    char message[512];
    const int length = snprintf(message, sizeof message, "%.200s: ", kernel_of(run)->name);
    va_list values;
    va_start(values, format);
    vsnprintf(message + length, sizeof message - (size_t)length, format, values);
    va_end(values);
    hd_context_fail(run->command->context, error, message);
    return false;
}

bool hd_host_has_failed(const hd_host_run *run)
{
    return run->command->context->error;
}

static bool refuse(hd_host_run *run, uint64_t address, bool writes, const char *reason)
{
    return hd_host_fail(run, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal %s at address 0x%" PRIx64 ": %s",
                        writes ? "write" : "read", address, reason);
}

/* Between two allocations, any in the same window keeps their segment mapped. */
static bool hold(hd_host_run *run, uint64_t address, hd_window window, bool writes)
{
    hd_allocation *allocation = hd_memory_find(hd_pointer(address));
    if (allocation) {
        const uint64_t start = hd_address(allocation->address);
        run->spans[run->span_count++ % REMEMBERED_SPANS] =
            (span){HD_MAX(start, (uint64_t)window.start),
                   HD_MIN(start + allocation->size, (uint64_t)window.end), writes};
    } else {
        allocation = hd_memory_find_overlap(hd_pointer((uint64_t)window.start),
                                            (size_t)(window.end - window.start));
    }
    if (!allocation || hd_map_get(&run->held, allocation->id))
        return true;
    if (!hd_map_put(&run->held, allocation->id, allocation))
        return hd_host_fail(run, CUDA_ERROR_OUT_OF_MEMORY,
                            "no memory to keep track of its arguments");
    hd_object_retain(&allocation->object);
    return true;
}

/* Goes through the range from window to window. Nearly always the first one covers all of it. */
static bool confine(hd_host_run *run, const hd_host_range *range, uint64_t end, bool writes)
{
    const uint64_t first = hd_address(range->address);
    for (uint64_t at = first; at < end;) {
        hd_permit permit = hd_find_window(run->command->context, at, writes);
        if (permit.refusal)
            return refuse(run, at, writes, permit.refusal);
        if (!hold(run, at, permit.window, writes))
            return false;
        at = (uint64_t)permit.window.end;
        /* What lies between two rows is not used, so it may be anybody's. */
        uint64_t column = range->pitch ? (at - first) % range->pitch : 0;
        if (column >= range->bytes && at < end)
            at += range->pitch - column;
    }
    return true;
}

static bool is_known(const hd_host_run *run, uint64_t start, uint64_t end, bool writes)
{
    for (const span *known = run->spans; known < run->spans + REMEMBERED_SPANS; known++)
        if (start >= known->start && end <= known->end && (known->writable || !writes))
            return true;
    return false;
}

static bool use(hd_host_run *run, hd_host_range range, bool writes)
{
    const hd_command *command = run->command;
    if (!range.bytes || command->context->error)
        return !command->context->error;
    range.rows = HD_MAX(range.rows, 1);
    const uint64_t address = hd_address(range.address);
    uint64_t end;
    if (__builtin_mul_overflow(range.rows - 1, range.pitch, &end) ||
        __builtin_add_overflow(end, range.bytes, &end) ||
        __builtin_add_overflow(end, address, &end))
        return refuse(run, address, writes, "the range is longer than the address space");
    /* First, so that `heddle check` can say what is wrong with a range that is then refused. */
    HD_REPORT(command->context, .kind = writes ? HEDDLE_EVENT_FILL : HEDDLE_EVENT_COPY,
              .stream = hd_command_stream_id(command), .command = command->id,
              .name = kernel_of(run)->name,
              .other = (uint64_t)HD_MIN(kernel_of(run)->flops, 0x1p62),
              .address = writes ? address : 0, .source = writes ? 0 : address, .bytes = range.bytes,
              .rows = range.rows, .slices = 1, .pitch = range.pitch, .source_pitch = range.pitch);
    if (is_known(run, address, end, writes))
        return true;
    hd_lock();
    bool allowed = confine(run, &range, end, writes);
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

void *hd_host_scratch(hd_host_run *run, size_t count, size_t size)
{
    size_t bytes;
    void **block = NULL;
    if (!__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2)
        block = hd_aligned_alloc(SCRATCH_ALIGNMENT,
                                 SCRATCH_ALIGNMENT + hd_round_up(bytes, SCRATCH_ALIGNMENT));
    if (!block) {
        hd_host_fail(run, CUDA_ERROR_OUT_OF_MEMORY, "no memory to work in");
        return NULL;
    }
    *block = run->scratch;
    run->scratch = block;
    return (char *)block + SCRATCH_ALIGNMENT;
}

static _Thread_local hd_host_cleanup *cleanups;

void hd_host_after_part(hd_host_cleanup *cleanup)
{
    cleanup->next = cleanups;
    cleanups = cleanup;
}

static void run_part(hd_job *job, uint64_t part)
{
    hd_assert_unlocked();
    hd_host_run *run = (hd_host_run *)job;
    kernel_of(run)->code->run_part(run, arguments_of(run), part);
    for (; cleanups; cleanups = cleanups->next)
        cleanups->call();
}

/* False if the context has failed, so that the step never ends. */
static bool submit_step(hd_host_run *run)
{
    return !hd_host_has_failed(run) &&
           (hd_job_submit(&run->job) ||
            hd_host_fail(run, CUDA_ERROR_OUT_OF_MEMORY, "no worker could be started"));
}

static void begin_step(hd_host_run *run)
{
    if (!submit_step(run))
        hd_command_finish(run->command);
}

static void set_parts(hd_host_run *run, uint64_t parts)
{
    hd_workers_disengage(run->job.parts);
    hd_workers_engage(run->job.parts = parts);
}

static void end_wait(hd_deferred *call);

static void take_turn(hd_host_run *run)
{
    hd_host_turn turn;
    do {
        uint64_t parts = 0;
        hd_lock();
        turn = run->turn = turns_of(run)->take(run, arguments_of(run), &parts);
        set_parts(run, parts);
        if (turn != HD_HOST_ENDS && turn != HD_HOST_COMPUTES)
            hd_rest_begin(&run->rest, run->command, turn != HD_HOST_AWAITS_WRITES, end_wait);
        hd_unlock();
    } while (turn == HD_HOST_COMPUTES && !submit_step(run));
    if (turn == HD_HOST_ENDS)
        hd_command_finish(run->command);
}

static void end_wait(hd_deferred *call)
{
    take_turn(HD_CONTAINER(call, hd_host_run, rest.waking));
}

void hd_host_resume(hd_host_run *run)
{
    hd_rest_wake(&run->rest);
}

static void report_mark(const hd_command *command, heddle_event_kind kind, uint64_t mark)
{
    if (mark)
        HD_REPORT(command->context, .kind = kind, .stream = hd_command_stream_id(command),
                  .command = command->id, .other = mark);
}

uint64_t hd_host_tell(const hd_host_run *run)
{
    /* The top bit keeps it apart from events' marks, which are the ids of commands. */
    const uint64_t mark = hd_observed() ? hd_new_timeline_id() | UINT64_C(1) << 63 : 0;
    report_mark(run->command, HEDDLE_EVENT_TELL, mark);
    return mark;
}

void hd_host_hear(const hd_host_run *run, uint64_t mark)
{
    report_mark(run->command, HEDDLE_EVENT_HEAR, mark);
}

static CUdeviceptr awaited_word(const hd_command *command)
{
    const hd_host_run *run = command->state;
    return run->rest.command && run->turn == HD_HOST_AWAITS_STREAMS ? hd_address(&run->turn) : 0;
}

static void end_step(hd_job *job)
{
    hd_host_run *run = (hd_host_run *)job;
    const hd_host_code *code = kernel_of(run)->code;
    if (turns_of(run)) {
        take_turn(run);
        return;
    }
    const bool goes_on = code->next_step && !run->command->context->error && !*job->cancelled;
    const uint64_t parts = goes_on ? code->next_step(run, arguments_of(run)) : 0;
    if (!parts) {
        hd_command_finish(run->command);
        return;
    }
    hd_lock();
    set_parts(run, parts);
    hd_unlock();
    begin_step(run);
}

static void admit(hd_command *command)
{
    hd_host_run *run = command->state;
    run->command = command;
    run->job = (hd_job){.run_part = run_part,
                        .finished = end_step,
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
    kernel_of(run)->code->declare(run, arguments_of(run));
    if (turns_of(run))
        take_turn(run);
    else
        begin_step(run);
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
    for (void **block; (block = run->scratch); free(block))
        run->scratch = *block;
}

static const char *name_of(const hd_work *work)
{
    return ((const host_work *)work)->kernel.name;
}

static size_t argument_bytes_of(const hd_work *work)
{
    return ((const host_work *)work)->kernel.argument_bytes;
}

static void adopt(hd_work *copy, void *extra)
{
    hd_host_kernel *kernel = &((host_work *)copy)->kernel;
    if (kernel->argument_bytes)
        memcpy(extra, kernel->arguments, kernel->argument_bytes);
    kernel->arguments = extra;
    if (kernel->code->retain)
        kernel->code->retain(kernel->arguments);
}

static void release(hd_work *copy)
{
    const hd_host_kernel *kernel = &((const host_work *)copy)->kernel;
    if (kernel->code->release)
        kernel->code->release(kernel->arguments);
}

static void note_queued(hd_command *command)
{
    const host_work *work = (const host_work *)command->work;
    work->turns->queued((void *)work->kernel.arguments);
}

/* In a graph it is a kernel's node, as a GPU's library calls are. */
#define HOST_KERNEL_TYPE                                                                  \
    .size = sizeof(host_work), .state_bytes = sizeof(hd_host_run), .uses_memory = true,   \
    .is_captured = true, .node_type = CU_GRAPH_NODE_TYPE_KERNEL, .name_of = name_of,      \
    .extra_bytes = argument_bytes_of, .adopt = adopt, .release = release, .admit = admit, \
    .start = start, .retire = retire

static const hd_work_type plain_type = {HOST_KERNEL_TYPE, .is_launch = true};
static const hd_work_type waiting_type = {HOST_KERNEL_TYPE, .runs_after_fault = true,
                                          .created = note_queued, .awaited_word = awaited_word};

CUresult hd_host_kernel_launch(hd_stream *stream, const hd_host_kernel *kernel)
{
    const host_work work = {{.type = &plain_type}, *kernel, NULL};
    return kernel->parts ? hd_stream_submit(stream, &work.work) : hd_stream_submit_nothing(stream);
}

CUresult hd_host_kernel_launch_waiting(hd_stream *stream, const hd_host_kernel *kernel,
                                       const hd_host_turns *turns)
{
    const host_work work = {{.type = &waiting_type}, *kernel, turns};
    return hd_stream_submit(stream, &work.work);
}
