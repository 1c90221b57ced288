/* Jobs, and above all that an urgent one runs whatever the workers are doing. */
#include "tests/simt/fixture.h"

#include "simt/job.h"
#include "util/alloc.h"
#include "util/system.h"

#include <pthread.h>
#include <sched.h>

static atomic_bool block_has_begun, job_has_begun, job_has_finished;

static void await(const atomic_bool *flag)
{
    while (!*flag)
        hd_sleep_ns(100000);
}

/* Long enough for the helper thread to see that a worker has come, and to go away. */
static void run_slowly(hd_job *job, uint64_t part)
{
    (void)job;
    (void)part;
    job_has_begun = true;
    hd_sleep_ns(20000000);
}

static void note_finish(hd_job *job)
{
    (void)job;
    job_has_finished = true;
}

static hd_job urgent = {
    .run_part = run_slowly, .finished = note_finish, .parts = 2, .priority = HD_JOB_URGENT};

static void keep_worker(hd_warp *warp)
{
    (void)warp;
    block_has_begun = true;
    await(&job_has_finished);
}

static void poll_then_keep_worker(hd_warp *warp)
{
    for (block_has_begun = true; !job_has_begun;)
        hd_warp_poll(warp, warp->lanes, 1, false);
    keep_worker(warp);
}

static void start_on_the_only_worker(test_grid *grid, void (*entry)(hd_warp *))
{
    use_workers(1);
    grid_init(grid, entry, 1, 1);
    grid_start(grid);
    await(&block_has_begun);
}

START_TEST(a_worker_does_not_leave_an_urgent_job_for_its_parked_block)
{
    test_grid grid;
    start_on_the_only_worker(&grid, poll_then_keep_worker);
    ck_assert(hd_job_submit(&urgent));
    ck_assert_int_eq(grid_wait(&grid), CUDA_SUCCESS);
}
END_TEST

START_TEST(an_urgent_job_runs_though_no_thread_can_be_started)
{
    test_grid grid;
    start_on_the_only_worker(&grid, keep_worker);
    hd_inject_failure(1, true); /* the first request is for the job's place in the queue */
    ck_assert(hd_job_submit(&urgent));
    ck_assert(hd_injected_failure_happened());
    hd_inject_failure(-1, false);
    ck_assert_int_eq(grid_wait(&grid), CUDA_SUCCESS);
}
END_TEST

static int cores_of_this_thread(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 0 : CPU_COUNT(&cores);
}

static void *submit_from_one_core(void *job)
{
    confine_to_one_core();
    ck_assert(hd_job_submit(job));
    return NULL;
}

static int cores_of_worker;

static void count_cores(hd_warp *warp)
{
    (void)warp;
    cores_of_worker = cores_of_this_thread();
}

/* A program's first large copy often comes from a thread that only loads data. */
START_TEST(workers_are_not_confined_with_the_thread_that_started_them)
{
    pthread_t loader;
    use_workers(1);
    ck_assert_int_eq(pthread_create(&loader, NULL, submit_from_one_core, &urgent), 0);
    pthread_join(loader, NULL);
    await(&job_has_finished);
    run_blocks(count_cores, 1, 1);
    ck_assert_int_eq(cores_of_worker, cores_of_this_thread());
}
END_TEST

void add_job_tests(Suite *suite)
{
    TCase *tests = hd_test_case(suite, "jobs");
    tcase_add_test(tests, a_worker_does_not_leave_an_urgent_job_for_its_parked_block);
    tcase_add_test(tests, an_urgent_job_runs_though_no_thread_can_be_started);
    tcase_add_test(tests, workers_are_not_confined_with_the_thread_that_started_them);
}
