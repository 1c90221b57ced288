/* Small programs with known answers: divergence, calls, barriers, meetings and polling. */
#include "ir/passes.h"
#include "tests/harness/suite.h"
#include "tests/interp/launch.h"
#include "util/alloc.h"

#include <cuda.h>
#include <string.h>

static hd_arena arena;
static uint32_t out[2048];

/* Every program starts with %0 the thread's x index, %1 `out`, %2 the address of out[x], and these
 * constants: %100 to %103 are 0 to 3, %116 is 16, and %199 has every bit. */
static hd_ir_program *parse(const char *body)
{
    hd_text log = {0};
    hd_ir_program *program = hd_ir_parse(
        &arena,
        hd_arena_printf(
            &arena,
            "shared_bytes 4096\nlocal_bytes 16\nfunction \"k\"\nvariables i32 i32\n"
            "%%100:i32 = const 0\n%%101:i32 = const 1\n%%102:i32 = const 2\n"
            "%%103:i32 = const 3\n%%116:i32 = const 16\n%%199:i32 = const -1\n"
            "%%0:i32 = special tid_x\n%%90:i64 = special param_base\n"
            "%%91 = load.param %%90\n%%1:i64 = result %%91\n"
            "%%92:i32 = shl %%0 %%102\n%%93:i64 = zext %%92\n%%2:i64 = add %%1 %%93\n%s",
            body),
        &log);
    ck_assert_msg(program, "%s", hd_text_string(&log));
    return program;
}

static hd_test_launch run(uint32_t threads, const char *body)
{
    hd_test_launch launch = {.block = {threads}, .buffer = out};
    hd_test_run(parse(body), &launch);
    return launch;
}

#define EXPECT(launch, expression)                                                       \
    do {                                                                                 \
        ck_assert_msg((launch).status == 0, "%s", (launch).message);                     \
        for (uint32_t x = 0; x < (launch).block[0]; x++)                                 \
            ck_assert_msg(out[x] == (uint32_t)(expression), "out[%u] is %u", x, out[x]); \
    } while (0)

START_TEST(thread_indices_cover_any_shape)
{
    static const uint32_t shapes[][3] = {
        {33, 1, 1}, {16, 16, 1}, {7, 5, 3}, {1, 1, 64}, {3, 682, 1}};
    hd_test_launch launch = {.buffer = out};
    memcpy(launch.block, shapes[_i], sizeof launch.block);
    hd_test_run(parse("%3:i32 = special tid_y\n%4:i32 = special tid_z\n%5:i32 = special ntid_x\n"
                      "%6:i32 = special ntid_y\n%7:i32 = mul %4 %6\n%8:i32 = add %7 %3\n"
                      "%9:i32 = mul %8 %5\n%10:i32 = shl %9 %102\n%11:i64 = zext %10\n"
                      "%12:i64 = add %2 %11\n%13:i32 = special warp\n%14:i32 = special lane\n"
                      "%15:i32 = shl %13 %116\n%16:i32 = or %15 %14\nstore.global %12 %16\nexit"),
                &launch);
    ck_assert(launch.whole_block);
    launch.block[0] *= launch.block[1] * launch.block[2];
    EXPECT(launch, x / 32 << 16 | x % 32);
    ck_assert_uint_eq(out[launch.block[0]], 0);
}
END_TEST

START_TEST(lanes_rejoin_after_a_loop_with_two_back_edges)
{
    /* Odd lanes take the short way round. Every round must begin with all lanes present. */
    hd_test_launch launch = run(
        32, "set 1 %199\n%3:i1 = trunc %0\njump ^1\n"
            "^1:\n%4:i32 = active_mask\n%5:i32 = get 1\n%6:i32 = and %4 %5\nset 1 %6\n"
            "%7:i32 = get 0\n%8:i32 = add %7 %101\nset 0 %8\n%9:i1 = eq %8 %116\nbranch %9 ^4 ^2\n"
            "^2:\nbranch %3 ^1 ^3\n"
            "^3:\nstore.global %2 %8\njump ^1\n"
            "^4:\nstore.global %2 %6\nexit");
    EXPECT(launch, HD_ALL_LANES);
}
END_TEST

static uint32_t fibonacci(uint32_t n)
{
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}

START_TEST(recursion_diverges)
{
    hd_test_launch launch = run(
        20,
        "%3 = call 1 %0\n%4:i32 = result %3\nstore.global %2 %4\nexit\n"
        "function \"fibonacci\"\nparameters i32\nresults i32\n"
        "%0:i32 = arg 0\n%1:i32 = const 1\n%2:i1 = ule %0 %1\n%10:i32 = arg 0\nbranch %2 ^1 ^2\n"
        "^1:\nreturn %10\n"
        "^2:\n%3:i32 = sub %0 %1\n%4 = call 1 %3\n%5:i32 = result %4\n%6:i32 = sub %3 %1\n"
        "%7 = call 1 %6\n%8:i32 = result %7\n%9:i32 = add %5 %8\nreturn %9");
    EXPECT(launch, fibonacci(x));
}
END_TEST

START_TEST(endless_recursion_faults)
{
    hd_test_launch launch = run(1, "call 1\nexit\nfunction \"f\"\ncall 1\nreturn");
    ck_assert_int_eq(launch.status, CUDA_ERROR_HARDWARE_STACK_ERROR);
    ck_assert_ptr_nonnull(strstr(launch.message, "stack overflow"));
}
END_TEST

START_TEST(a_barrier_in_a_callee_counts_the_living)
{
    /* Threads from 50 up leave. The rest call from two places, and count the odd ones. */
    hd_test_launch launch = run(
        50 + 30,
        "%3:i32 = const 50\n%4:i1 = ult %0 %3\n%5:i1 = trunc %0\nbranch %4 ^1 ^4\n"
        "^1:\nbranch %5 ^2 ^3\n"
        "^2:\n%6 = call 1 %5\n%7:i32 = result %6\nstore.global %2 %7\nexit\n"
        "^3:\n%8 = call 1 %5\n%9:i32 = result %8\n%10:i32 = add %9 %0\nstore.global %2 %10\nexit\n"
        "^4:\nexit\n"
        "function \"f\"\nparameters i1\nresults i32\n%0:i1 = arg 0\n%1:i32 = const 0\n"
        "%2:i32 = barrier 2 %1 %1 %0\nreturn %2");
    ck_assert(!launch.whole_block);
    EXPECT(launch, x >= 50 ? 0 : x % 2 ? 25 : 25 + x);
}
END_TEST

START_TEST(shared_and_local_memory_keep_vectors)
{
    hd_test_launch launch = run(
        _i ? 64 : 40,
        "%3:i32 = shl %92 %102\nstore.shared %3 %101 %0 %102 %103\nstore.local %100 %0 %92\n"
        "%4:i1 = const 0\n%5:i32 = barrier %100 %100 %4\n%6:i32 = xor %3 %116\n"
        "%7 = load.shared %6\n%8:i32 = result %7\n%9:i32 = result 1 %7\n%10:i32 = result 2 %7\n"
        "%11:i32 = result 3 %7\n%12 = load.local %100\n%13:i64 = result %12\n%14:i32 = const 32\n"
        "%15:i64 = lshr %13 %14\n%16:i32 = trunc %15\n%17:i32 = mul %9 %11\n%18:i32 = add %17 %16\n"
        "store.global %2 %18\nexit");
    EXPECT(launch, (x ^ 1) * 3 + x * 4);
}
END_TEST

START_TEST(lanes_meet_from_two_branches)
{
    hd_test_launch launch = run(32, "%3:i1 = ult %0 %116\n%4:i32 = xor %0 %116\nbranch %3 ^1 ^2\n"
                                    "^1:\n%5:i32 = shuffle %199 %0 %4\nstore.global %2 %5\nexit\n"
                                    "^2:\n%6:i32 = shuffle %199 %92 %4\nstore.global %2 %6\nexit");
    EXPECT(launch, x < 16 ? (x + 16) * 4 : x - 16);
}
END_TEST

START_TEST(a_meeting_stops_waiting_for_lanes_that_exit)
{
    hd_test_launch launch = run(32, "%3:i1 = ult %0 %116\nbranch %3 ^1 ^2\n"
                                    "^1:\n%4:i32 = ballot %199 %3\nstore.global %2 %4\nexit\n"
                                    "^2:\nstore.global %2 %101\nexit");
    EXPECT(launch, x < 16 ? 0xFFFF : 1);
}
END_TEST

START_TEST(different_operations_never_meet)
{
    hd_test_launch launch = run(32, "%3:i1 = ult %0 %116\nbranch %3 ^1 ^2\n"
                                    "^1:\n%4:i32 = ballot %199 %3\nexit\n"
                                    "^2:\nwarp_sync %199\nexit");
    ck_assert_int_eq(launch.status, CUDA_ERROR_LAUNCH_FAILED);
    ck_assert_ptr_nonnull(strstr(launch.message, "deadlock"));
}
END_TEST

START_TEST(a_lock_passes_between_lanes_and_warps)
{
    /* The holder leaves the loop before it releases, so the spinners must give way. */
    hd_test_launch launch =
        run(96, "jump ^1\n"
                "^1:\n%3:i32 = atomic.shared.relaxed 12 %100 %100 %101\n%4:i1 = eq %3 %100\n"
                "branch %4 ^2 ^1\n"
                "^2:\n%5 = load.global.volatile %1\n%6:i32 = result %5\n%7:i32 = add %6 %101\n"
                "store.global.volatile %1 %7\nstore.shared.release %100 %100\nexit");
    EXPECT(launch, x ? 0 : 96);
}
END_TEST

START_TEST(each_thread_waits_for_the_next)
{
    out[70] = 1;
    hd_test_launch launch =
        run(70, "%3:i64 = const 4\n%4:i64 = add %2 %3\njump ^1\n"
                "^1:\n%5 = load.global.acquire %4\n%6:i32 = result %5\n%7:i1 = eq %6 %100\n"
                "branch %7 ^1 ^2\n"
                "^2:\n%8:i32 = add %6 %101\nstore.global.release %2 %8\nexit");
    EXPECT(launch, 71 - x);
}
END_TEST

START_TEST(an_endless_loop_can_be_cancelled)
{
    hd_test_launch launch = {.block = {32}, .buffer = out, .cancel = true};
    hd_test_run(parse("store.global.release %1 %101\njump ^1\n^1:\njump ^1"), &launch);
    ck_assert_int_eq(launch.status, 0);
}
END_TEST

START_TEST(preparing_survives_each_failed_allocation)
{
    for (int64_t count = 0;; count++) {
        hd_ir_program *program =
            parse("jump ^1\n^1:\n%3:i32 = get 0\n%4:i32 = add %3 %0\nset 0 %4\n"
                  "store.global %2 %4\njump ^1");
        hd_inject_failure(count, false);
        const hd_warp_code *code = hd_interp_prepare(program);
        const bool failed = hd_injected_failure_happened();
        hd_inject_failure(-1, false);
        ck_assert((code == NULL) == failed);
        hd_interp_free(code);
        if (!failed) {
            ck_assert_int_ge(count, 3);
            break;
        }
    }
}
END_TEST

Suite *hd_test_suite(void)
{
    Suite *suite = suite_create("interpreter");
    TCase *tests = hd_test_case(suite, "control");
    tcase_add_loop_test(tests, thread_indices_cover_any_shape, 0, 5);
    tcase_add_test(tests, lanes_rejoin_after_a_loop_with_two_back_edges);
    tcase_add_test(tests, recursion_diverges);
    tcase_add_test(tests, endless_recursion_faults);
    tcase_add_test(tests, a_barrier_in_a_callee_counts_the_living);
    tcase_add_loop_test(tests, shared_and_local_memory_keep_vectors, 0, 2);
    tcase_add_test(tests, lanes_meet_from_two_branches);
    tcase_add_test(tests, a_meeting_stops_waiting_for_lanes_that_exit);
    tcase_add_test(tests, different_operations_never_meet);
    tcase_add_test(tests, a_lock_passes_between_lanes_and_warps);
    tcase_add_test(tests, each_thread_waits_for_the_next);
    tcase_add_test(tests, an_endless_loop_can_be_cancelled);
    tcase_add_test(tests, preparing_survives_each_failed_allocation);
    return suite;
}
