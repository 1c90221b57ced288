/* Carrying out copies and fills. */
#include "core/work/transfer.h"

#include "core/base/backend.h"
#include "simt/job.h"
#include "util/alloc.h"
#include "util/settings.h"

#include <string.h>
#include <wchar.h>

/* Below this, handing the work to another thread would cost more than doing it. */
#define INLINE_LIMIT_BYTES ((size_t)128 << 10)
#define SMALLEST_PART_BYTES ((size_t)1 << 20)

/* A pageable source up to this size is copied aside, so that its caller need not wait. */
#define STAGING_LIMIT_BYTES ((size_t)1 << 20)

/* The `state` of a copy, or of a fill, which has no source. It is divided by its bytes in order. */
typedef struct transfer {
    hd_job job;
    hd_command *command;
    hd_copy box;
    uint32_t pattern;
    size_t total_bytes, part_bytes;
    bool caller_helps;
    void *staging;
} transfer;

static void fill_words(uint8_t *to, uint32_t pattern, size_t size)
{
    _Static_assert(sizeof(wchar_t) == sizeof pattern, "wmemset sets 32-bit words");
    if (pattern == (pattern & 0xFF) * 0x01010101u) {
        memset(to, (int)(pattern & 0xFF), size);
        return;
    }
    /* Only 16-bit elements can begin or end between words, and their pattern repeats. */
    size_t head = (uintptr_t)to % sizeof pattern, tail = (size - head) % sizeof pattern;
    memcpy(to, &pattern, head);
    wmemset((wchar_t *)(to + head), (wchar_t)pattern, (size - head) / sizeof pattern);
    memcpy(to + size - tail, &pattern, tail);
}

static uint8_t *row_address(const hd_copy *box, const hd_copy_side *side, size_t row)
{
    return side->address + row / box->rows * side->slice_pitch + row % box->rows * side->pitch;
}

static void run_part(hd_job *whole, uint64_t index)
{
    const transfer *job = (const transfer *)whole;
    const hd_copy *box = &job->box;
    size_t begin = index * job->part_bytes,
           left = HD_MIN(job->part_bytes, job->total_bytes - begin);
    for (size_t row = begin / box->row_bytes, x = begin % box->row_bytes; left; row++, x = 0) {
        size_t size = HD_MIN(left, box->row_bytes - x);
        uint8_t *to = row_address(box, &box->to, row) + x;
        if (box->from.address)
            memmove(to, row_address(box, &box->from, row) + x, size);
        else
            fill_words(to, job->pattern, size);
        left -= size;
    }
}

static bool is_packed(const hd_copy *box, const hd_copy_side *side)
{
    return !side->address ||
           ((box->rows == 1 || side->pitch == box->row_bytes) &&
            (box->slices == 1 || side->slice_pitch == box->row_bytes * box->rows));
}

static void describe(transfer *job, const hd_work *work)
{
    if (work->type == &hd_copy_type) {
        job->box = *(const hd_copy *)work;
    } else {
        const hd_fill *fill = (const hd_fill *)work;
        job->box = (hd_copy){.to = {.address = fill->address, .pitch = fill->pitch},
                             .row_bytes = fill->width * fill->element_bytes,
                             .rows = fill->rows,
                             .slices = 1};
        job->pattern = fill->element_bytes == 1   ? (fill->value & 0xFF) * 0x01010101u
                       : fill->element_bytes == 2 ? (fill->value & 0xFFFF) * 0x00010001u
                                                  : fill->value;
    }
    job->total_bytes = job->box.row_bytes * job->box.rows * job->box.slices;
    if (is_packed(&job->box, &job->box.to) && is_packed(&job->box, &job->box.from)) {
        job->box.row_bytes = job->total_bytes;
        job->box.rows = job->box.slices = 1;
    }
}

/* Overlap is undefined in CUDA. One thread's memmove at least makes it harmless. */
static bool overlaps(const transfer *job)
{
    uintptr_t to = (uintptr_t)job->box.to.address, from = (uintptr_t)job->box.from.address;
    return from && HD_MAX(to, from) - HD_MIN(to, from) < job->total_bytes;
}

/* One long part for each worker, so that the C library may bypass the cache. */
static void divide(transfer *job)
{
    size_t parts = HD_MIN(job->total_bytes / SMALLEST_PART_BYTES, hd_settings_get()->threads);
    if (!parts || overlaps(job))
        parts = 1;
    job->part_bytes = hd_round_up((job->total_bytes + parts - 1) / parts, HD_PAGE_BYTES);
    job->job.parts = (job->total_bytes + job->part_bytes - 1) / job->part_bytes;
}

static void finished(hd_job *job)
{
    hd_command_finish(((transfer *)job)->command);
}

static bool hand_to_workers(transfer *job)
{
    if (job->caller_helps)
        return job->job.parts > 1 && hd_job_submit_and_help(&job->job);
    return job->total_bytes > INLINE_LIMIT_BYTES && hd_job_submit(&job->job);
}

static void start(hd_command *command)
{
    transfer *job = command->state;
    const hd_copy *box = &job->box;
    job->command = command;
    job->job = (hd_job){.run_part = run_part, .finished = finished, .priority = HD_JOB_URGENT};
    describe(job, command->work);
    if (job->total_bytes) {
        HD_REPORT(command->context,
                  .kind = box->from.address ? HEDDLE_EVENT_COPY : HEDDLE_EVENT_FILL,
                  .stream = hd_command_stream_id(command), .command = command->id,
                  .address = hd_address(box->to.address), .source = hd_address(box->from.address),
                  .bytes = box->row_bytes, .rows = box->rows, .slices = box->slices,
                  .pitch = box->to.pitch, .slice_pitch = box->to.slice_pitch,
                  .source_pitch = box->from.pitch, .source_slice_pitch = box->from.slice_pitch);
        divide(job);
        if (hand_to_workers(job))
            return;
    }
    for (uint64_t part = 0; part < job->job.parts; part++)
        run_part(&job->job, part);
    hd_command_finish(command);
}

void hd_transfer_offer_help(hd_command *command)
{
    ((transfer *)command->state)->caller_helps = true;
}

bool hd_transfer_stage(hd_command *command)
{
    hd_copy *copy = (hd_copy *)command->work;
    transfer *job = command->state;
    size_t slice_bytes = copy->row_bytes * copy->rows, size = slice_bytes * copy->slices;
    uint8_t *next = job->staging = size <= STAGING_LIMIT_BYTES ? hd_malloc(size) : NULL;
    if (!next)
        return false;
    uint32_t depth = hd_lock_suspend();
    for (size_t z = 0; z < copy->slices; z++)
        for (size_t y = 0; y < copy->rows; y++, next += copy->row_bytes)
            memcpy(next, copy->from.address + z * copy->from.slice_pitch + y * copy->from.pitch,
                   copy->row_bytes);
    hd_lock_resume(depth);
    copy->from = (hd_copy_side){job->staging, copy->row_bytes, slice_bytes, NULL};
    command->staged_bytes = size;
    hd_stream_account(command->stream, (ptrdiff_t)size);
    return true;
}

static void free_staging(hd_command *command)
{
    free(((transfer *)command->state)->staging);
}

/* An allocation begins with its object, so the null one of pageable memory is a null object. */

static void adopt_copy(hd_work *copy, void *extra)
{
    (void)extra;
    hd_object_retain((hd_object *)((hd_copy *)copy)->to.allocation);
    hd_object_retain((hd_object *)((hd_copy *)copy)->from.allocation);
}

static void release_copy(hd_work *copy)
{
    hd_object_release((hd_object *)((hd_copy *)copy)->to.allocation);
    hd_object_release((hd_object *)((hd_copy *)copy)->from.allocation);
}

static void adopt_fill(hd_work *copy, void *extra)
{
    (void)extra;
    hd_object_retain((hd_object *)((hd_fill *)copy)->allocation);
}

static void release_fill(hd_work *copy)
{
    hd_object_release((hd_object *)((hd_fill *)copy)->allocation);
}

const hd_work_type hd_copy_type = {.name = "copy",
                                   .size = sizeof(hd_copy),
                                   .state_bytes = sizeof(transfer),
                                   .uses_memory = true,
                                   .is_captured = true,
                                   .node_type = CU_GRAPH_NODE_TYPE_MEMCPY,
                                   .adopt = adopt_copy,
                                   .release = release_copy,
                                   .start = start,
                                   .retire = free_staging};

const hd_work_type hd_fill_type = {.name = "fill",
                                   .size = sizeof(hd_fill),
                                   .state_bytes = sizeof(transfer),
                                   .uses_memory = true,
                                   .is_captured = true,
                                   .node_type = CU_GRAPH_NODE_TYPE_MEMSET,
                                   .adopt = adopt_fill,
                                   .release = release_fill,
                                   .start = start};
