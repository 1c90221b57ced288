/* Bad accesses in kernels, and the host's own handlers. */
#include "tests/simt/fixture.h"

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static volatile uint8_t *volatile target;

static void touch_target(hd_warp *warp)
{
    sync_block(warp);
    if (warp->index == 1)
        *target = 1;
    sync_block(warp);
}

static void overrun_shared(hd_warp *warp)
{
    warp->block->shared[40000] = 1;
}

static void overrun_local(hd_warp *warp)
{
    warp->local[40000] = 1;
}

__attribute__((noinline)) static unsigned recurse(unsigned depth)
{
    volatile unsigned frame[64];
    frame[0] = depth;
    return depth == UINT32_MAX ? 0 : recurse(depth + 1) + frame[0];
}

static void overflow_stack(hd_warp *warp)
{
    shared_words(warp)[0] = recurse(0);
}

static void expect_fault(void (*entry)(hd_warp *), heddle_status status, const char *words)
{
    test_grid grid;
    grid_init(&grid, entry, 50, 96);
    grid.request.local_bytes = 16;
    ck_assert_int_eq(grid_run(&grid), status);
    ck_assert_msg(strstr(grid.message, words), "%s", grid.message);
    run_blocks(sync_block, 50, 96);
}

static void forbid_target(void)
{
    target = mmap(NULL, HD_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
}

START_TEST(bad_accesses_end_only_their_grid)
{
    for (int i = 0; i < 3; i++) {
        target = (uint8_t *)16;
        expect_fault(touch_target, CUDA_ERROR_ILLEGAL_ADDRESS, "at address 0x10");
        expect_fault(overrun_shared, CUDA_ERROR_ILLEGAL_ADDRESS, "offset 40000 of the 4096 bytes");
        expect_fault(overrun_local, CUDA_ERROR_ILLEGAL_ADDRESS, "outside local memory");
        expect_fault(overflow_stack, CUDA_ERROR_HARDWARE_STACK_ERROR, "stack overflowed");
    }
    FILE *empty = tmpfile();
    target = mmap(NULL, HD_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fileno(empty), 0);
    expect_fault(touch_target, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal access at address");
    fclose(empty);
}

static sigjmp_buf recovery;
static volatile sig_atomic_t late_calls;
static struct sigaction before_late_handler;

static void early_handler(int signal, siginfo_t *info, void *context)
{
    (void)signal;
    (void)context;
    siglongjmp(recovery, info->si_addr == (void *)target ? 1 : 2);
}

static void late_handler(int signal, siginfo_t *info, void *context)
{
    late_calls++;
    before_late_handler.sa_sigaction(signal, info, context);
}

START_TEST(the_hosts_handlers_get_the_hosts_faults)
{
    forbid_target();
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = early_handler, .sa_flags = SA_SIGINFO},
              NULL);
    expect_fault(touch_target, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal access");
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = late_handler, .sa_flags = SA_SIGINFO},
              &before_late_handler);
    expect_fault(touch_target, CUDA_ERROR_ILLEGAL_ADDRESS, "illegal access");
    ck_assert_int_eq(late_calls, 0);
    switch (sigsetjmp(recovery, 1)) {
    case 0: *target = 1; ck_abort_msg("the store did not fault");
    case 1: break;
    default: ck_abort_msg("the handler got another address");
    }
    ck_assert_int_eq(late_calls, 1);
}

/* As Python's faulthandler does. */
static void restore_and_raise(int signal)
{
    sigaction(signal, &before_late_handler, NULL);
    raise(signal);
}

START_TEST(a_crash_of_the_host_still_kills_it)
{
    pid_t child = fork();
    if (!child) {
        signal(SIGSEGV, SIG_DFL);
        run_blocks(sync_block, 1, 32);
        if (_i)
            sigaction(SIGSEGV,
                      &(struct sigaction){.sa_handler = restore_and_raise, .sa_flags = SA_NODEFER},
                      &before_late_handler);
        run_blocks(sync_block, 1, 32);
        forbid_target();
        *target = 1;
        _exit(0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert(WIFSIGNALED(status) && WTERMSIG(status) == SIGSEGV);
}

void add_fault_tests(Suite *suite)
{
    TCase *tests = hd_test_case(suite, "faults");
    tcase_add_test(tests, bad_accesses_end_only_their_grid);
    tcase_add_test(tests, the_hosts_handlers_get_the_hosts_faults);
    tcase_add_loop_test(tests, a_crash_of_the_host_still_kills_it, 0, 2);
}
