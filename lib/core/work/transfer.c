/* Carrying out copies and fills. */
#include "core/queue/command.h"

#include "core/base/backend.h"
#include "util/settings.h"

#include <string.h>
#include <wchar.h>

/* Below this, handing the work to another thread would cost more than doing it. */
#define INLINE_LIMIT_BYTES ((size_t)128 << 10)
#define BYTES_PER_THREAD ((size_t)1 << 20)

/* A copy, or a fill where there is no source, divided by its bytes in order. */
typedef struct transfer {
    hd_copy box;
    uint32_t pattern;
    size_t total_bytes, part_bytes;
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

static void run_part(void *data, size_t index)
{
    const transfer *job = data;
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

static transfer describe(const hd_work *work)
{
    transfer job = {0};
    if (work->kind == HD_WORK_COPY) {
        job.box = work->copy;
    } else {
        const hd_fill *fill = &work->fill;
        job.box = (hd_copy){.to = {.address = fill->address, .pitch = fill->pitch},
                            .row_bytes = fill->width * fill->element_bytes,
                            .rows = fill->rows,
                            .slices = 1};
        job.pattern = fill->element_bytes == 1   ? (fill->value & 0xFF) * 0x01010101u
                      : fill->element_bytes == 2 ? (fill->value & 0xFFFF) * 0x00010001u
                                                 : fill->value;
    }
    job.total_bytes = job.box.row_bytes * job.box.rows * job.box.slices;
    if (is_packed(&job.box, &job.box.to) && is_packed(&job.box, &job.box.from)) {
        job.box.row_bytes = job.total_bytes;
        job.box.rows = job.box.slices = 1;
    }
    return job;
}

/* Overlap is undefined in CUDA. One thread's memmove at least makes it harmless. */
static bool overlaps(const transfer *job)
{
    uintptr_t to = (uintptr_t)job->box.to.address, from = (uintptr_t)job->box.from.address;
    return from && HD_MAX(to, from) - HD_MIN(to, from) < job->total_bytes;
}

static void carry_out(hd_command *command, transfer *job)
{
    const hd_copy *box = &job->box;
    if (job->total_bytes) {
        HD_REPORT(command->context,
                  .kind = box->from.address ? HEDDLE_EVENT_COPY : HEDDLE_EVENT_FILL,
                  .stream = hd_command_stream_id(command), .command = command->id,
                  .address = hd_address(box->to.address), .source = hd_address(box->from.address),
                  .bytes = box->row_bytes, .rows = box->rows, .slices = box->slices,
                  .pitch = box->to.pitch, .slice_pitch = box->to.slice_pitch,
                  .source_pitch = box->from.pitch, .source_slice_pitch = box->from.slice_pitch);
        /* One long piece for each thread, so that the C library may bypass the cache. */
        size_t threads = HD_MIN(job->total_bytes / BYTES_PER_THREAD, hd_settings_get()->threads);
        if (!threads || overlaps(job))
            threads = 1;
        job->part_bytes = hd_round_up((job->total_bytes + threads - 1) / threads, HD_PAGE_BYTES);
        hd_parallel_for((job->total_bytes + job->part_bytes - 1) / job->part_bytes,
                        (uint32_t)threads, run_part, job);
    }
    hd_command_finish(command);
}

static void run_on_task(hd_task *task)
{
    hd_command *command = HD_CONTAINER(task, hd_command, task);
    transfer job = describe(&command->work);
    carry_out(command, &job);
}

void hd_transfer_start(hd_command *command)
{
    transfer job = describe(&command->work);
    if (command->on_caller || job.total_bytes <= INLINE_LIMIT_BYTES ||
        !hd_task_start(&command->task, run_on_task))
        carry_out(command, &job);
}
