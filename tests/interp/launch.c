#include "tests/interp/launch.h"

#include "ir/passes.h"
#include "simt/grid.h"
#include "tests/harness/suite.h"

#include <check.h>
#include <sched.h>
#include <semaphore.h>
#include <stdio.h>

static sem_t completed;

static void fault(const heddle_launch *launch, heddle_status status, const char *message)
{
    hd_test_launch *run = launch->owner;
    run->status = status;
    snprintf(run->message, sizeof run->message, "%s", message);
}

static void complete(const heddle_launch *launch)
{
    (void)launch;
    sem_post(&completed);
}

void hd_test_run(hd_ir_program *program, hd_test_launch *run)
{
    static const heddle_host host = {.size = sizeof host, .fault = fault, .complete = complete};
    static const heddle_device_info device = {
        .size = sizeof device, .model = "test", .sm_count = 1, .independent_lanes = 1};
    hd_test_unconfine();
    hd_text log = {0};
    ck_assert_msg(hd_ir_validate(program, &log), "%s", hd_text_string(&log));
    hd_text_free(&log);

    const _Atomic(const hd_warp_code *) code = hd_interp_prepare(program);
    ck_assert_ptr_nonnull(code);
    run->whole_block = code->whole_block;
    uint32_t cancelled = 0;
    _Alignas(16) void *const parameters[] = {run->buffer};
    const heddle_launch launch = {
        .size = sizeof launch,
        .host = &host,
        .device = &device,
        .kernel_name = "test",
        .grid = {1, 1, 1},
        .block = {HD_MAX(run->block[0], 1), HD_MAX(run->block[1], 1), HD_MAX(run->block[2], 1)},
        .resident_blocks = 1,
        .parameters = (const void *)parameters,
        .parameter_bytes = sizeof parameters,
        .cancelled = &cancelled,
        .owner = run};
    const hd_grid_request request = {.launch = &launch,
                                     .code = &code,
                                     .locations = program->locations.items,
                                     .shared_bytes = program->shared_bytes,
                                     .local_bytes = program->local_bytes};
    sem_init(&completed, 0, 0);
    ck_assert_int_eq(hd_grid_submit(&request), 0);
    if (run->cancel) {
        while (!__atomic_load_n((const uint32_t *)run->buffer, __ATOMIC_ACQUIRE))
            sched_yield();
        __atomic_store_n(&cancelled, 1, __ATOMIC_RELEASE);
    }
    sem_wait(&completed);
    hd_interp_free(code);
}
