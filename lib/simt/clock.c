#include "simt/clock.h"

#include "simt/worker.h"

static hd_run_clock *(*_Atomic find_clock)(const heddle_launch *launch);

void hd_run_clocks_enable(hd_run_clock *(*find)(const heddle_launch *launch))
{
    find_clock = find;
}

hd_run_clock *hd_run_clock_adopt(const heddle_launch *launch)
{
    hd_run_clock *clock = find_clock ? find_clock(launch) : NULL;
    if (clock)
        clock->scheduled = true;
    return clock;
}

hd_run_clock *hd_run_clock_switch(hd_run_clock *clock)
{
    hd_worker *worker = hd_this_worker;
    if (!worker)
        return NULL;
    hd_run_clock *former = worker->clock;
    if (former)
        former->workers--;
    if (clock)
        clock->workers++;
    worker->clock = clock;
    return former;
}
