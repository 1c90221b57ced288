/* The ring and the counted barriers, through each of the three ways to reach them. */
#include "tests/simt/fixture.h"

#include "simt/stack.h"

#include <string.h>

typedef enum arrival_style { CALL, INLINE_SWITCH, ARRIVE_AND_WAIT, STYLE_COUNT } arrival_style;

static arrival_style style;

static uint32_t barrier(hd_warp *warp, uint32_t id, uint32_t threads, hd_ir_barrier kind,
                        uint32_t true_lanes)
{
    uint32_t mask = warp->lanes, count = 0;
    if (style == ARRIVE_AND_WAIT) {
        hd_warp_arrive(warp, mask, id, threads, kind, true_lanes);
        if (kind != HD_IR_BARRIER_ARRIVE)
            EXPECT(warp, hd_warp_wait(warp, true, &count) == mask);
    } else if (style == INLINE_SWITCH && mask == warp->ring_lanes && !id && !threads &&
               kind == HD_IR_BARRIER_SYNC) {
        hd_fiber_context_switch(&warp->context, &warp->next->context);
    } else {
        count = hd_warp_barrier(warp, mask, id, threads, kind, true_lanes);
    }
    return count;
}

static void sync_all(hd_warp *warp)
{
    barrier(warp, 0, 0, HD_IR_BARRIER_SYNC, 0);
}

static uint32_t hash(uint32_t a, uint32_t b, uint32_t c)
{
    uint32_t h = (a * 0x9E3779B1U + b) * 0x85EBCA6BU + c * 0xC2B2AE35U;
    h = (h ^ h >> 15) * 0x2C1B3C6DU;
    return h ^ h >> 16;
}

#define ROUNDS 24

static uint32_t rounds_of(const hd_warp *warp, uint32_t index)
{
    return hash(warp->block->index[0], index, 0) % (2 * ROUNDS);
}

/* Warps exit, shed lanes, yield and change barrier at random; each checks all the others. */
static void stay_in_step(hd_warp *warp)
{
    uint32_t *stamps = shared_words(warp), block = warp->block->index[0];
    for (uint32_t round = 0; round < HD_MIN(rounds_of(warp, warp->index), ROUNDS); round++) {
        uint32_t own = hash(block, warp->index, round + 1) % 64,
                 common = hash(block, 99, round) % 8;
        if (own == 0)
            hd_warp_yield(warp);
        if (own == 1)
            hd_warp_idle(warp);
        if (own == 2)
            retire(warp, warp->lanes & (warp->lanes - 1) & 0xF0F0);
        stamps[warp->index] = block * 100 + round;
        uint32_t count = barrier(warp, common == 0 ? 5 : 0, 0,
                                 common == 1 ? HD_IR_BARRIER_COUNT : HD_IR_BARRIER_SYNC, 1);
        uint32_t present = 0;
        for (uint32_t other = 0; other < warp->block->warp_count; other++) {
            present += rounds_of(warp, other) > round;
            EXPECT(warp, rounds_of(warp, other) <= round || stamps[other] == block * 100 + round);
        }
        EXPECT(warp, count == (common == 1 ? present : 0));
        sync_all(warp);
    }
}

START_TEST(warps_stay_in_step)
{
    style = (arrival_style)_i;
    static const uint32_t sizes[] = {1, 33, 105, 1024, 2048};
    for (size_t i = 0; i < HD_COUNT(sizes); i++)
        run_blocks(stay_in_step, sizes[i] > 200 ? 10 : 200, sizes[i]);
}

static void leave_and_rejoin(hd_warp *warp)
{
    uint32_t ring_lanes = warp->ring_lanes;
    sync_all(warp);
    if (warp->index == 2)
        hd_warp_yield(warp);
    EXPECT(warp, warp->index < 2 || !warp->ring_lanes);
    sync_all(warp);
    EXPECT(warp, warp->ring_lanes == ring_lanes);
}

START_TEST(the_ring_forms_again)
{
    style = (arrival_style)_i;
    run_blocks(leave_and_rejoin, 3, 130);
}

/* Each pair of warps passes values through one word, on two barriers of its own. */
static void produce_and_consume(hd_warp *warp)
{
    uint32_t pair = warp->index / 2, full = 2 * pair, empty = full + 1;
    for (uint32_t item = 0; item < 20; item++) {
        if (warp->index % 2) {
            barrier(warp, empty, 64, HD_IR_BARRIER_SYNC, 0);
            shared_words(warp)[pair] = item * 8 + pair;
            barrier(warp, full, 64, HD_IR_BARRIER_ARRIVE, 0);
        } else {
            barrier(warp, empty, 64, HD_IR_BARRIER_ARRIVE, 0);
            barrier(warp, full, 64, HD_IR_BARRIER_SYNC, 0);
            EXPECT(warp, shared_words(warp)[pair] == item * 8 + pair);
        }
    }
}

START_TEST(all_sixteen_barriers_count_threads)
{
    style = (arrival_style)_i;
    run_blocks(produce_and_consume, 4, 512);
}

static void arrive_in_halves(hd_warp *warp)
{
    uint32_t count;
    hd_warp_arrive(warp, 0xFFFF, 0, 0, HD_IR_BARRIER_COUNT, 0x3);
    hd_warp_yield(warp);
    EXPECT(warp, hd_warp_wait(warp, false, &count) == 0);
    if (warp->index)
        retire(warp, 0xFFFF0000);
    else
        hd_warp_arrive(warp, 0xFFFF0000, 0, 0, HD_IR_BARRIER_COUNT, HD_ALL_LANES);
    EXPECT(warp, hd_warp_wait(warp, true, &count) == warp->live);
    EXPECT(warp, count == 2 + 16 + 2);
}

START_TEST(a_warp_arrives_once_its_live_lanes_have)
{
    run_blocks(arrive_in_halves, 2, 64);
}

static void deadlock(hd_warp *warp)
{
    uint32_t count;
    if (warp->index < 3) {
        sync_all(warp);
    } else if (warp->index == 3) {
        barrier(warp, 7, 96, HD_IR_BARRIER_SYNC, 0);
    } else {
        hd_warp_arrive(warp, 0xFF, 1, 0, HD_IR_BARRIER_SYNC, 0);
        hd_warp_arrive(warp, ~0xFFU, 2, 0, HD_IR_BARRIER_SYNC, 0);
        hd_warp_wait(warp, true, &count);
    }
}

START_TEST(a_deadlock_says_who_waits_where)
{
    style = (arrival_style)_i;
    test_grid grid;
    grid_init(&grid, deadlock, 1, 160);
    ck_assert_int_eq(grid_run(&grid), CUDA_ERROR_LAUNCH_FAILED);
    ck_assert_str_eq(grid.message,
                     "block (0,0,0): deadlock: warps 0-2 wait at barrier 0 for warps 3-4; "
                     "lanes 0x000000ff of warp 4 wait at barrier 1 for lanes 0xffffff00; "
                     "lanes 0xffffff00 of warp 4 wait at barrier 2 for lanes 0x000000ff; "
                     "warp 3 waits at barrier 7, which 32 of 96 threads have reached");
    run_blocks(produce_and_consume, 4, 512);
}

static void use_barrier_16(hd_warp *warp)
{
    barrier(warp, 16, 0, HD_IR_BARRIER_SYNC, 0);
}

START_TEST(there_is_no_seventeenth_barrier)
{
    style = (arrival_style)_i;
    test_grid grid;
    grid_init(&grid, use_barrier_16, 1, 32);
    ck_assert_int_eq(grid_run(&grid), CUDA_ERROR_ILLEGAL_INSTRUCTION);
}

void add_barrier_tests(Suite *suite)
{
    TCase *tests = hd_test_case(suite, "barriers");
    tcase_add_loop_test(tests, warps_stay_in_step, 0, STYLE_COUNT);
    tcase_add_loop_test(tests, the_ring_forms_again, 0, STYLE_COUNT);
    tcase_add_loop_test(tests, all_sixteen_barriers_count_threads, 0, STYLE_COUNT);
    tcase_add_test(tests, a_warp_arrives_once_its_live_lanes_have);
    tcase_add_loop_test(tests, a_deadlock_says_who_waits_where, 0, STYLE_COUNT);
    tcase_add_loop_test(tests, there_is_no_seventeenth_barrier, 0, STYLE_COUNT);
}
