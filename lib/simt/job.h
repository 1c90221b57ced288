/* Jobs: plain C code that runs in parts on the workers, queued beside grids. A part runs on the
 * worker's own stack, in the default floating-point mode. It must not wait for other work. */
#ifndef HD_SIMT_JOB_H
#define HD_SIMT_JOB_H

#include "simt/clock.h"

/* Ahead of every grid. Such a job is also sure to run while no worker ever comes free, as a GPU's
 * copy engines do: if none has taken it after a moment, a helper thread does. If that
 * cannot be started, the thread that submits it does, at once. */
#define HD_JOB_URGENT (-7)

typedef struct hd_job {
    void (*run_part)(struct hd_job *job, uint64_t part);
    /* Called once, after the last part, on a thread that ran one. It should not linger. */
    void (*finished)(struct hd_job *job);
    uint64_t parts;            /* at least 1 */
    int32_t priority;          /* as a launch's, or HD_JOB_URGENT */
    const uint32_t *cancelled; /* may be null; once it is not 0, parts may be left out */
    hd_run_clock *clock;       /* may be null */
} hd_job;

/* `job` must stay valid until it has finished. These return false, having run nothing, if there is
 * no memory or no worker. */
bool hd_job_submit(hd_job *job);

/* Also runs parts on this thread, and returns once all have been started. */
bool hd_job_submit_and_help(hd_job *job);

#endif
