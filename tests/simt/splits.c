/* Split warps. The bodies are written as compiled code is: masked, one branch after the other. */
#include "tests/simt/fixture.h"

#include "simt/stack.h"

static atomic_uint counter;

HD_BARE_INLINE void fill(hd_exchange *exchange, hd_ir_op op, uint32_t members, uint32_t base)
{
    exchange->op = op;
    exchange->imm = HD_IR_COMBINE_ADD;
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        exchange->members[lane] = members;
        exchange->value[lane] = base + lane;
        exchange->source[lane] = 31 - lane;
    }
}

/* Three branches, each with a shuffle of its own that names the whole warp. */
HD_BARE_FRAME static void shuffle_across_branches(hd_warp *warp)
{
    static const uint32_t branches[] = {0x49249249, 0x92492492, 0x24924924};
    for (uint32_t round = 0; round < 4; round++) {
        for (uint32_t branch = 0; branch < 3; branch++) {
            hd_exchange exchange;
            if (!(branches[branch] & warp->lanes))
                continue;
            fill(&exchange, HD_IR_SHUFFLE, HD_ALL_LANES, round * 1000 + branch * 100);
            hd_warp_meet(warp, branches[branch] & warp->lanes, &exchange);
            HD_FOR_LANES (lane, branches[branch] & warp->lanes) {
                EXPECT(warp,
                       exchange.result[lane] == round * 1000 + (31 - lane) % 3 * 100 + 31 - lane);
                counter++;
            }
        }
        sync_block(warp);
    }
}

START_TEST(lanes_meet_from_different_branches)
{
    run_blocks(shuffle_across_branches, 10, 96);
    ck_assert_uint_eq(counter, 10 * 96 * 4);
}

static bool absentees_exit;

HD_BARE_FRAME static void reduce_in_a_branch(hd_warp *warp)
{
    hd_exchange exchange;
    fill(&exchange, HD_IR_REDUCE, HD_ALL_LANES, 0);
    hd_warp_meet(warp, 0xFF, &exchange);
    if (warp->lanes & 0xFF) {
        EXPECT(warp, exchange.result[0] == 28 && exchange.result[7] == 28);
        counter++;
    } else if (absentees_exit) {
        return;
    }
    uint32_t count = hd_warp_barrier(warp, warp->lanes, 0, 0, HD_IR_BARRIER_COUNT, HD_ALL_LANES);
    EXPECT(warp, count == (absentees_exit ? 16 : 64));
}

START_TEST(a_meeting_goes_on_without_lanes_that_exit_or_sit_at_a_barrier)
{
    absentees_exit = _i;
    run_blocks(reduce_in_a_branch, 10, 64);
    ck_assert_uint_eq(counter, 20);
}

HD_BARE_FRAME static void sync_in_two_branches(hd_warp *warp)
{
    uint32_t *words = shared_words(warp);
    for (uint32_t side = 0; side < 2; side++) {
        uint32_t mask = warp->lanes & (side ? 0xFFFF0000 : 0xFFFF);
        if (!mask)
            continue;
        words[warp->index * 2 + side] = warp->block->index[0];
        hd_warp_barrier(warp, mask, 0, 0, HD_IR_BARRIER_SYNC, 0);
        for (uint32_t i = 0; (warp->lanes & mask) && i < 2 * warp->block->warp_count; i++)
            EXPECT(warp, words[i] == warp->block->index[0]);
    }
    counter += __builtin_popcount(warp->lanes);
}

START_TEST(one_barrier_in_two_branches)
{
    run_blocks(sync_in_two_branches, 10, 128);
    ck_assert_uint_eq(counter, 1280);
}

static atomic_uint lock;
static unsigned guarded;

/* Whoever gets the lock leaves the loop, and stands idle while the others spin. */
HD_BARE_FRAME static void take_lock(hd_warp *warp)
{
    uint32_t spinning = warp->lanes;
    for (uint32_t rounds = 1; spinning; rounds++) {
        if (!atomic_exchange(&lock, 1)) {
            spinning &= spinning - 1;
            rounds = 1;
        }
        if (rounds % HD_POLL_INTERVAL == 0) {
            hd_warp_poll(warp, spinning, rounds, true);
            spinning &= warp->lanes;
        }
    }
    EXPECT(warp, __builtin_popcount(warp->lanes) == 1);
    guarded++;
    lock = 0;
}

START_TEST(a_lock_inside_a_warp)
{
    use_workers(1 + (unsigned)_i);
    run_blocks(take_lock, 6, 100);
    ck_assert_uint_eq(guarded, 600);
}

HD_BARE_FRAME static void wait_for_last_warp(hd_warp *warp)
{
    for (uint32_t rounds = HD_POLL_INTERVAL; warp->index == 0 && counter < 3000;
         rounds += HD_POLL_INTERVAL)
        hd_warp_poll(warp, 1, rounds, false);
    for (; warp->index == 1 && counter < 3000; counter++)
        hd_warp_yield(warp);
    EXPECT(warp, warp->lanes == HD_ALL_LANES);
}

START_TEST(lanes_that_cannot_help_cause_no_split)
{
    run_blocks(wait_for_last_warp, 1, 64);
}

START_TEST(exchanges_look_only_at_members_that_take_part)
{
    hd_exchange exchange;
    fill(&exchange, HD_IR_SHUFFLE, HD_ALL_LANES, 100);
    hd_exchange_evaluate(&exchange, 0x80000003);
    ck_assert_uint_eq(exchange.result[0], 131);
    ck_assert_uint_eq(exchange.result[1], 0);
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        exchange.members[lane] = 0xFFU << (lane & 24);
        exchange.value[lane] = lane % 2;
    }
    exchange.op = HD_IR_BALLOT;
    hd_exchange_evaluate(&exchange, 0x0FFF);
    ck_assert_uint_eq(exchange.result[0], 0xAA);
    ck_assert_uint_eq(exchange.result[8], 0xA00);
    exchange.op = HD_IR_MATCH;
    exchange.value[2] = UINT64_C(1) << 32;
    hd_exchange_evaluate(&exchange, 0x0FFF);
    ck_assert_uint_eq(exchange.result[0], 0x51);
    ck_assert_uint_eq(exchange.result[2], 0x04);
    exchange.op = HD_IR_REDUCE;
    exchange.imm = HD_IR_COMBINE_SMIN;
    exchange.value[9] = (uint32_t)-5;
    hd_exchange_evaluate(&exchange, 0x0FFF);
    ck_assert_uint_eq(exchange.result[7], 0);
    ck_assert_uint_eq(exchange.result[11], (uint32_t)-5);
}

void add_split_tests(Suite *suite)
{
    TCase *tests = hd_test_case(suite, "splits");
    tcase_add_test(tests, lanes_meet_from_different_branches);
    tcase_add_loop_test(tests, a_meeting_goes_on_without_lanes_that_exit_or_sit_at_a_barrier, 0, 2);
    tcase_add_test(tests, one_barrier_in_two_branches);
    tcase_add_loop_test(tests, a_lock_inside_a_warp, 0, 2);
    tcase_add_test(tests, lanes_that_cannot_help_cause_no_split);
    tcase_add_test(tests, exchanges_look_only_at_members_that_take_part);
}
