#include "simt/job.h"

#include "simt/dispatch.h"
#include "util/settings.h"
#include "util/system.h"
#include "util/tasks.h"

/* Busy workers look at the queue ten times as often as this, unless they are inside long blocks. */
#define STANDBY_NS 2000000

/* The helper thread that stands by for urgent jobs, and how many it has yet to look in on. */
static hd_task standby;
static _Atomic uint64_t standby_requests;

/* For a thread that is no worker, and has joined the grid. */
static void help(hd_grid *grid)
{
    for (uint64_t part; !hd_grid_stopped(grid) && hd_grid_claim(grid, 1, &part);)
        grid->job->run_part(grid->job, part);
    hd_grid_claim(grid, UINT64_MAX, &(uint64_t){0});
    hd_grid_leave(grid, false);
}

static bool is_neglected(const hd_grid *grid, void *unused, bool *joined)
{
    (void)unused;
    *joined = false;
    return grid->job && grid->priority == HD_JOB_URGENT && !grid->workers;
}

static void help_neglected(void)
{
    for (hd_grid *grid; (grid = hd_dispatch_pick(is_neglected, NULL, NULL));)
        help(grid);
}

static void stand_by(hd_task *task)
{
    (void)task;
    for (uint64_t seen = standby_requests; seen; seen = standby_requests -= seen) {
        hd_sleep_ns(STANDBY_NS);
        help_neglected();
    }
}

static void request_standby(void)
{
    if (standby_requests++ == 0 && !hd_task_start(&standby, stand_by)) {
        standby_requests = 0;
        help_neglected();
    }
}

static bool submit(hd_job *job, bool helps)
{
    static const uint32_t never = 0;
    const bool is_urgent = job->priority == HD_JOB_URGENT;
    if (job->clock)
        job->clock->scheduled = true;
    hd_grid *grid = hd_grid_allocate();
    if (!grid)
        return false;
    *grid = (hd_grid){.job = job,
                      .priority = job->priority,
                      .cancelled = job->cancelled ? job->cancelled : &never,
                      .block_count = job->parts,
                      .worker_limit = hd_settings_get()->threads,
                      .share = 1,
                      .clock = job->clock,
                      .workers = helps};
    bool found_worker;
    if (!hd_dispatch_add(grid, &found_worker))
        return false;
    if (helps)
        help(grid);
    else if (is_urgent && !found_worker)
        request_standby();
    return true;
}

bool hd_job_submit(hd_job *job)
{
    return submit(job, false);
}

bool hd_job_submit_and_help(hd_job *job)
{
    return submit(job, true);
}
