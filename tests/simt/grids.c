/* Dispatching blocks, and forward progress between blocks and grids. */
#include "arch/processor.h"
#include "tests/simt/fixture.h"

#include "simt/stack.h"
#include "util/alloc.h"

#include <fenv.h>
#include <float.h>
#include <sched.h>
#include <string.h>

static const unsigned worker_counts[] = {1, 2, 7};
static atomic_uint visits[11][7][300], counter, flag;

static void visit(hd_warp *warp)
{
    const uint32_t *index = warp->block->index;
    EXPECT(warp, warp->lanes == warp->live);
    atomic_fetch_add(&visits[index[2]][index[1]][index[0]], __builtin_popcount(warp->lanes));
    retire(warp, warp->lanes);
}

static void visit_whole_block(hd_warp *warp)
{
    EXPECT(warp, warp->index == 0 && warp->block->warp_count == 4);
    visit(warp);
    warp->index = 3;
}

START_TEST(every_thread_runs_once)
{
    use_workers(worker_counts[_i / 2]);
    bool whole = _i % 2;
    test_grid grid;
    grid_init(&grid, whole ? visit_whole_block : visit, 1, 1);
    grid.code.whole_block = whole;
    memcpy(grid.launch.grid, (uint32_t[]){300, 7, 11}, sizeof grid.launch.grid);
    memcpy(grid.launch.block, (uint32_t[]){5, 7, 3}, sizeof grid.launch.block);
    ck_assert_msg(grid_run(&grid) == CUDA_SUCCESS, "%s", grid.message);
    size_t wrong = 0;
    for (size_t i = 0; i < 11 * 7 * 300; i++)
        wrong += visits[i / 2100][i / 300 % 7][i % 300] != (whole ? 32 : 105);
    ck_assert_uint_eq(wrong, 0);
}

static void stop_in_third_block(hd_warp *warp)
{
    if (warp->block->index[0] == 2)
        hd_warp_fault(warp, CUDA_ERROR_LAUNCH_FAILED, "reached");
}

START_TEST(the_largest_grid_starts_and_stops_early)
{
    test_grid grid;
    grid_init(&grid, stop_in_third_block, 1, 32);
    memcpy(grid.launch.grid, (uint32_t[]){INT32_MAX, 65535, 65535}, sizeof grid.launch.grid);
    ck_assert_int_eq(grid_run(&grid), CUDA_ERROR_LAUNCH_FAILED);
    ck_assert_str_eq(grid.message, "block (2,0,0): warp 0: reached");
    /* A count kept in 32 bits would be 0. */
    grid_init(&grid, stop_in_third_block, 1, 32);
    memcpy(grid.launch.grid, (uint32_t[]){1U << 30, 4, 1}, sizeof grid.launch.grid);
    ck_assert_int_eq(grid_run(&grid), CUDA_ERROR_LAUNCH_FAILED);
}

static void use_local_memory(hd_warp *warp)
{
    size_t size = (size_t)warp->block->local_bytes * HD_WARP_SIZE;
    EXPECT(warp, warp->block->local_bytes == 112 && (uintptr_t)warp->local % 128 == 0);
    EXPECT(warp, (uintptr_t)warp->block->shared % 4096 == 0);
    const volatile uint8_t *shared = warp->block->shared;
    (void)shared[-HD_SHARED_MARGIN];
    (void)shared[warp->block->shared_bytes + HD_SHARED_MARGIN - 1];
    memset(warp->local, (int)warp->index, size);
    sync_block(warp);
    EXPECT(warp, warp->local[0] == warp->index && warp->local[size - 1] == warp->index);
}

START_TEST(warps_have_memory_of_their_own)
{
    test_grid grid;
    grid_init(&grid, use_local_memory, 5, 2048);
    grid.request.local_bytes = 100;
    ck_assert_msg(grid_run(&grid) == CUDA_SUCCESS, "%s", grid.message);
}

static void count_late(hd_warp *warp)
{
    EXPECT(warp, warp->block->code->whole_block);
    counter++;
}

static void change_code(hd_warp *warp)
{
    static const hd_warp_code late = {.entry = count_late, .whole_block = true};
    if (warp->block->index[0] == 499)
        ((test_grid *)warp->block->engine)->current_code = &late;
    sync_block(warp);
}

START_TEST(code_changes_between_blocks)
{
    use_workers(1);
    run_blocks(change_code, 2000, 96);
    ck_assert_uint_eq(counter, 1500);
}

static volatile float one = 1, least_normal = FLT_MIN, subnormal = FLT_MIN / 2;

/* One each for rounding upward, and for flushing results and operands. */
static int count_unusual_modes(void)
{
    const union {
        float value;
        uint32_t bits;
    } halved = {least_normal * 0.75f};
    return (one + least_normal > 1) + (halved.bits == 0) + (subnormal * 4 == 0);
}

static void check_mode(hd_warp *warp)
{
    EXPECT(warp, count_unusual_modes() == 0);
}

START_TEST(workers_ignore_the_hosts_floating_point_mode)
{
    fesetround(FE_UPWARD);
    hd_flush_subnormals();
    run_blocks(check_mode, 8, 32);
    ck_assert_int_eq(count_unusual_modes(), 3);
}

static void sync_grid(hd_warp *warp)
{
    for (uint32_t round = 1; round <= 5; round++) {
        sync_block(warp);
        if (warp->index == 0) {
            counter++;
            while (counter < round * warp->block->grid_size[0])
                hd_warp_idle(warp);
        }
        sync_block(warp);
    }
}

START_TEST(resident_blocks_can_wait_for_each_other)
{
    use_workers(worker_counts[_i]);
    test_grid grid;
    grid_init(&grid, sync_grid, 61, 64);
    grid.launch.resident_blocks = 61;
    ck_assert_int_eq(grid_run(&grid), CUDA_SUCCESS);
    ck_assert_uint_eq(counter, 5 * 61);
}

static void follow_predecessor(hd_warp *warp)
{
    while (counter != warp->block->index[0])
        hd_warp_idle(warp);
    counter++;
}

START_TEST(any_number_of_blocks_can_wait_for_earlier_ones)
{
    use_workers(worker_counts[_i]);
    run_blocks(follow_predecessor, 200, 1);
    ck_assert_uint_eq(counter, 200);
}

/* Each round passes a barrier, so the block never looks wholly idle. */
static void poll_between_barriers(hd_warp *warp)
{
    if (warp->block->index[0] == 7) {
        flag = 1;
        return;
    }
    for (bool seen = false; !seen; sync_block(warp)) {
        if (warp->index == 0) {
            hd_warp_idle(warp);
            shared_words(warp)[0] = flag;
        }
        sync_block(warp);
        seen = shared_words(warp)[0];
    }
}

START_TEST(the_first_blocks_of_a_large_grid_are_resident_together)
{
    use_workers(worker_counts[_i]);
    run_blocks(poll_between_barriers, 3000, 64);
    ck_assert_uint_eq(flag, 1);
}

static void await_flag(hd_warp *warp)
{
    counter++;
    while (!flag)
        hd_warp_idle(warp);
}

static void set_flag(hd_warp *warp)
{
    (void)warp;
    flag = 1;
}

START_TEST(a_polling_grid_starves_no_other)
{
    use_workers(worker_counts[_i]);
    test_grid waiting;
    grid_init(&waiting, await_flag, 100, 64);
    waiting.launch.priority = -5;
    grid_start(&waiting);
    while (!counter)
        sched_yield();
    run_blocks(set_flag, 1, 1);
    ck_assert_int_eq(grid_wait(&waiting), CUDA_SUCCESS);
    ck_assert_uint_eq(counter, 200);
}

START_TEST(cancelling_ends_parked_blocks)
{
    test_grid grid;
    grid_init(&grid, await_flag, 100000, 64);
    grid_start(&grid);
    while (counter < 8)
        sched_yield();
    __atomic_store_n(&grid.cancelled, 1, __ATOMIC_RELAXED);
    ck_assert_int_eq(grid_wait(&grid), CUDA_SUCCESS);
    ck_assert_uint_lt(counter, 200000);
    run_blocks(sync_block, 20, 64);
}

static void hog_worker(hd_warp *warp)
{
    (void)warp;
    counter++;
    while (!flag)
        sched_yield();
}

static int order[64];
static unsigned order_length;

static void record_id(hd_warp *warp)
{
    order[order_length++] = (int)(warp->block->launch->id * 10 + warp->block->index[0]);
}

START_TEST(urgent_grids_go_first_and_serial_ones_in_order)
{
    bool serial = _i;
    use_workers(serial ? 4 : 1);
    test_grid hog, grids[3];
    grid_init(&hog, hog_worker, 1, 1);
    hog.request.serial = serial;
    grid_start(&hog);
    while (!counter)
        sched_yield();
    for (int i = 0; i < 3; i++) {
        grid_init(&grids[i], record_id, 3, 1);
        grids[i].launch.id = (uint64_t)i;
        grids[i].launch.priority = serial ? 0 : -i;
        grids[i].request.serial = serial;
        grid_start(&grids[i]);
    }
    flag = 1;
    grid_wait(&hog);
    for (int i = 0; i < 3; i++)
        grid_wait(&grids[i]);
    for (int i = 0; i < 9; i++)
        ck_assert_int_eq(order[i], (serial ? i / 3 : 2 - i / 3) * 10 + i % 3);
}

START_TEST(a_busy_worker_holds_up_no_other)
{
    use_workers(2);
    test_grid hog;
    grid_init(&hog, hog_worker, 1, 1);
    grid_start(&hog);
    run_blocks(set_flag, 1, 1);
    ck_assert_int_eq(grid_wait(&hog), CUDA_SUCCESS);
}

/* The worker that the hog gets has run some of this grid. */
static void wait_for_hog(hd_warp *warp)
{
    static atomic_uint arrivals;
    static test_grid hog;
    unsigned turn = arrivals++;
    if (turn == 1) {
        grid_init(&hog, hog_worker, 1, 1);
        hog.launch.priority = -1;
        EXPECT(warp, hd_grid_submit(&hog.request) == CUDA_SUCCESS);
    }
    while (turn == 0 && !counter)
        sched_yield();
}

START_TEST(a_grid_completes_though_one_of_its_workers_has_moved_on)
{
    use_workers(2);
    run_blocks(wait_for_hog, 100, 1);
    ck_assert_uint_eq(counter, 1);
}

static void count_warp(hd_warp *warp)
{
    (void)warp;
    counter++;
}

START_TEST(many_grids_at_once)
{
    use_workers(worker_counts[_i]);
    static test_grid grids[500];
    unsigned expected = 0;
    for (unsigned i = 0; i < HD_COUNT(grids); i++) {
        grid_init(&grids[i], count_warp, 1 + i % 37, 32 * (1 + i % 5));
        expected += (1 + i % 37) * (1 + i % 5);
        grid_start(&grids[i]);
    }
    for (unsigned i = 0; i < HD_COUNT(grids); i++)
        ck_assert_int_eq(grid_wait(&grids[i]), CUDA_SUCCESS);
    ck_assert_uint_eq(counter, expected);
}

HD_BARE_FRAME static void split_then_count(hd_warp *warp)
{
    hd_warp_barrier(warp, 1, 0, 0, HD_IR_BARRIER_SYNC, 0);
    counter += __builtin_popcount(warp->lanes);
}

START_TEST(running_out_of_anything_is_an_error)
{
    use_workers(1);
    test_grid grid;
    grid_init(&grid, split_then_count, 1, 64);
    grid.request.local_bytes = 16;
    hd_inject_failure(_i, true);
    heddle_status status = hd_grid_submit(&grid.request);
    if (!status)
        status = grid_wait(&grid);
    ck_assert_int_eq(status, hd_injected_failure_happened() ? CUDA_ERROR_OUT_OF_MEMORY : 0);
    hd_inject_failure(-1, false);
    counter = 0;
    run_blocks(split_then_count, 1, 64);
    ck_assert_uint_eq(counter, 64);
}

void add_grid_tests(Suite *suite)
{
    TCase *tests = hd_test_case(suite, "grids");
    tcase_add_loop_test(tests, every_thread_runs_once, 0, 6);
    tcase_add_test(tests, the_largest_grid_starts_and_stops_early);
    tcase_add_test(tests, warps_have_memory_of_their_own);
    tcase_add_test(tests, code_changes_between_blocks);
    tcase_add_test(tests, workers_ignore_the_hosts_floating_point_mode);
    tcase_add_loop_test(tests, resident_blocks_can_wait_for_each_other, 0, 3);
    tcase_add_loop_test(tests, any_number_of_blocks_can_wait_for_earlier_ones, 0, 3);
    tcase_add_loop_test(tests, the_first_blocks_of_a_large_grid_are_resident_together, 0, 3);
    tcase_add_loop_test(tests, a_polling_grid_starves_no_other, 0, 3);
    tcase_add_test(tests, cancelling_ends_parked_blocks);
    tcase_add_loop_test(tests, urgent_grids_go_first_and_serial_ones_in_order, 0, 2);
    tcase_add_test(tests, a_busy_worker_holds_up_no_other);
    tcase_add_test(tests, a_grid_completes_though_one_of_its_workers_has_moved_on);
    tcase_add_loop_test(tests, many_grids_at_once, 0, 3);
    tcase_add_loop_test(tests, running_out_of_anything_is_an_error, 0, 18);
}
