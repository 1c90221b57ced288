/* The helpers of runtime.def, apart from mbarriers. */
#include "device/helper.h"

#include "device/printf.h"
#include "ir/helpers/runtime.h"
#include "simt/worker.h"
#include "util/system.h"

#include <cuda.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* A sleep shorter than the first is skipped, since the system call would take longer. PTX allows
 * none longer than the second. */
#define SHORTEST_SLEEP_NS 20000
#define LONGEST_SLEEP_NS 1000000

static const char *string_at(const hd_helper_call *call, uint32_t operand, uint32_t lane)
{
    return (const char *)(uintptr_t)call->operands[operand][lane];
}

static hd_text *empty_scratch(hd_warp *warp)
{
    hd_text *text = &hd_slot_of(warp)->worker->scratch;
    if (text->failed)
        hd_text_free(text);
    text->length = 0;
    return text;
}

static heddle_status ask(hd_warp *warp, heddle_service service, const uint64_t *arguments,
                         uint64_t *result)
{
    const heddle_launch *launch = warp->block->launch;
    *result = 0;
    return launch->host->service(launch, service, arguments, result);
}

typedef struct lane_guard {
    hd_format_guard guard;
    hd_warp *warp;
    const hd_helper_call *call;
    uint32_t lane;
} lane_guard;

static size_t readable_by_lane(const hd_format_guard *guard, const void *address)
{
    const lane_guard *of = (const lane_guard *)guard;
    const hd_use use = hd_helper_use(of->call, 1, false);
    return hd_confine_run(of->warp, &use, of->warp->index * HD_WARP_SIZE + of->lane,
                          (uintptr_t)address);
}

void hd_helper_printf(hd_warp *warp, const hd_helper_call *call)
{
    hd_text *text = empty_scratch(warp);
    HD_FOR_LANES (lane, call->mask) {
        const char *format = string_at(call, 0, lane);
        const uint8_t *arguments = (const uint8_t *)string_at(call, 1, lane);
        const lane_guard checked = {{readable_by_lane}, warp, call, lane};
        int result = format ? hd_format(text, format, arguments, &checked.guard) : -1;
        if (call->result_count)
            call->results[0][lane] = (uint32_t)(text->failed ? -2 : result);
    }
    uint64_t ignored;
    if (text->length)
        ask(warp, HEDDLE_SERVICE_PRINT, (uint64_t[]){(uintptr_t)text->data, text->length},
            &ignored);
}

void hd_helper_assert_fail(hd_warp *warp, const hd_helper_call *call)
{
    const hd_block *block = warp->block;
    hd_text *text = empty_scratch(warp);
    HD_FOR_LANES (lane, call->mask) {
        uint32_t thread = warp->index * HD_WARP_SIZE + lane;
        const lane_guard checked = {{readable_by_lane}, warp, call, lane};
        static const uint32_t strings[] = {0, 1, 3};
        for (size_t i = 0; i < HD_COUNT(strings); i++)
            if (string_at(call, strings[i], lane))
                hd_format_length(&checked.guard, string_at(call, strings[i], lane), PTRDIFF_MAX);
        const uint64_t arguments[] = {call->operands[1][lane],
                                      (uint32_t)call->operands[2][lane],
                                      call->operands[3][lane],
                                      block->index[0],
                                      block->index[1],
                                      block->index[2],
                                      thread % block->size[0],
                                      thread / block->size[0] % block->size[1],
                                      thread / block->size[0] / block->size[1],
                                      call->operands[0][lane]};
        /* Test suites match this line, so it is laid out as a GPU's driver prints it. */
        hd_format(
            text,
            "%s:%lu: %s: block: [%lu,%lu,%lu], thread: [%lu,%lu,%lu] Assertion `%s` failed.\n",
            (const uint8_t *)arguments, NULL);
    }
    hd_write_all(STDERR_FILENO, text->data, text->length);
    hd_warp_fault(warp, CUDA_ERROR_ASSERT, "an assertion failed");
}

void hd_helper_fault(hd_warp *warp, const hd_helper_call *call)
{
    uint64_t text[HD_IR_FAULT_WORDS + 1] = {0};
    for (uint32_t i = 0; i < call->operand_count; i++)
        text[i] = call->operands[i][__builtin_ctz(call->mask)];
    hd_warp_fault(warp, (heddle_status)call->modifier, "%s", (const char *)text);
}

void hd_helper_malloc(hd_warp *warp, const hd_helper_call *call)
{
    bool aligned = call->operand_count == 2;
    HD_FOR_LANES (lane, call->mask) {
        uint64_t address, arguments[] = {call->operands[0][lane], call->operands[aligned][lane]};
        if (ask(warp, aligned ? HEDDLE_SERVICE_ALIGNED_MALLOC : HEDDLE_SERVICE_MALLOC, arguments,
                &address))
            address = 0;
        if (call->result_count)
            call->results[0][lane] = address;
    }
}

void hd_helper_free(hd_warp *warp, const hd_helper_call *call)
{
    HD_FOR_LANES (lane, call->mask) {
        uint64_t address = call->operands[0][lane], ignored;
        if (address && ask(warp, HEDDLE_SERVICE_FREE, &address, &ignored))
            hd_warp_fault(warp, CUDA_ERROR_LAUNCH_FAILED,
                          "free of 0x%llx, which is not a live result of malloc",
                          (unsigned long long)address);
    }
}

static void broadcast(const hd_helper_call *call, uint64_t value)
{
    for (uint32_t lane = 0; call->result_count && lane < HD_WARP_SIZE; lane++)
        call->results[0][lane] = value;
}

/* A device's clock runs at 1 GHz, so cycles and nanoseconds are the same. */
void hd_helper_clock(hd_warp *warp, const hd_helper_call *call)
{
    (void)warp;
    broadcast(call, hd_now_ns());
}

/* PTX allows any sleep up to twice the request, even none. A real one would hold up the warps that
 * share this worker, which are often the ones that the sleeper waits for. So it sleeps only if the
 * worker has nothing else to run. */
void hd_helper_sleep(hd_warp *warp, const hd_helper_call *call)
{
    uint32_t shortest = LONGEST_SLEEP_NS;
    HD_FOR_LANES (lane, call->mask)
        shortest = HD_MIN(shortest, (uint32_t)call->operands[0][lane]);
    if (shortest >= SHORTEST_SLEEP_NS && call->mask == warp->live &&
        hd_worker_has_one_task(hd_slot_of(warp)->worker))
        nanosleep(&(struct timespec){.tv_nsec = shortest}, NULL);
}

void hd_helper_yield(hd_warp *warp, const hd_helper_call *call)
{
    (void)call;
    hd_warp_yield(warp);
}

/* Cooperative groups reads its workspace's address from these, high half first. */
static uint64_t environment_register(const hd_slot *slot, uint32_t number)
{
    uint64_t workspace = (uintptr_t)hd_grid_workspace_of(&slot->block);
    return number == 1 ? workspace >> 32 : number == 2 ? (uint32_t)workspace : 0;
}

static uint64_t query(const hd_slot *slot, uint32_t what)
{
    const heddle_launch *launch = slot->block.launch;
    switch (what) {
    case HD_IR_QUERY_SM: return slot->worker->index % launch->device->sm_count;
    case HD_IR_QUERY_SM_COUNT: return launch->device->sm_count;
    case HD_IR_QUERY_WARPS_PER_SM: return launch->device->warps_per_sm;
    case HD_IR_QUERY_HAS_CLUSTERS: return HEDDLE_LAUNCH_CLUSTER_SIDE(launch->flags, 0) != 0;
    case HD_IR_QUERY_GRID_ID: return launch->id;
    case HD_IR_QUERY_DYNAMIC_SHARED_BYTES: return launch->dynamic_shared_bytes;
    default: return environment_register(slot, what - HD_IR_QUERY_ENVREG);
    }
}

void hd_helper_query(hd_warp *warp, const hd_helper_call *call)
{
    broadcast(call, query(hd_slot_of(warp), call->modifier));
}

void hd_helper_order_point(hd_warp *warp, const hd_helper_call *call)
{
    (void)warp;
    (void)call;
}

void hd_helper_runtime_call(hd_warp *warp, const hd_helper_call *call)
{
    hd_core.runtime_call(warp, call);
}
