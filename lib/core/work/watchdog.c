/* The watchdog samples, as a profiler does, so workers never read the time for it: at each tick it
 * charges the launches that are running. */
#include "core/work/watchdog.h"

#include "util/settings.h"
#include "util/system.h"

#include <stdio.h>

#define TICKS_PER_TIMEOUT 32
#define SHORTEST_TICK_NS UINT64_C(100000)
#define LONGEST_TICK_NS UINT64_C(100000000)

static struct {
    hd_list launches;
    hd_task task;
    bool awake;
} watchdog = {.launches = {&watchdog.launches, &watchdog.launches}};

/* Of a back end with threads of its own, all that is known is that it has accepted the launch. */
static bool is_running(const hd_watch *watch)
{
    bool accepted = watch->accepted;
    return watch->clock.scheduled ? watch->clock.workers > 0 : accepted;
}

static void time_out(hd_watch *watch)
{
    const hd_command *command = watch->command;
    char message[512];
    snprintf(message, sizeof message, "%.400s ran for longer than HEDDLE_TIMEOUT allows",
             hd_work_name(command->work));
    hd_watchdog_remove(watch);
    hd_context_fail(command->context, CUDA_ERROR_LAUNCH_TIMEOUT, message);
}

static void charge_running_launches(uint64_t elapsed_ns, uint64_t allowed_ns)
{
    for (hd_list *link = watchdog.launches.next, *next; link != &watchdog.launches; link = next) {
        next = link->next;
        hd_watch *watch = HD_CONTAINER(link, hd_watch, link);
        if (is_running(watch) && (watch->ran_ns += elapsed_ns) > allowed_ns)
            time_out(watch);
    }
}

static void keep_watch(hd_task *task)
{
    (void)task;
    uint64_t timeout = hd_settings_get()->timeout_ns, then = hd_now_ns();
    uint64_t tick = HD_MAX(HD_MIN(timeout / TICKS_PER_TIMEOUT, LONGEST_TICK_NS), SHORTEST_TICK_NS);
    /* A late tick says little about the time before it: the process may have been stopped. */
    uint64_t longest_charge = 2 * tick;
    hd_lock();
    while (!hd_list_empty(&watchdog.launches)) {
        hd_unlock();
        hd_sleep_ns(tick);
        hd_lock();
        uint64_t now = hd_now_ns();
        /* A launch's first charge may be for time before it began. */
        charge_running_launches(HD_MIN(now - then, longest_charge), timeout + longest_charge);
        then = now;
    }
    watchdog.awake = false;
    hd_unlock();
}

bool hd_watchdog_add(hd_watch *watch, hd_command *command)
{
    if (!hd_settings_get()->timeout_ns)
        return false;
    hd_assert_locked();
    watch->command = command;
    hd_list_append(&watchdog.launches, &watch->link);
    if (!watchdog.awake && !(watchdog.awake = hd_task_start(&watchdog.task, keep_watch)))
        hd_context_fail(command->context, CUDA_ERROR_OUT_OF_MEMORY,
                        "no thread could be started to enforce HEDDLE_TIMEOUT");
    return true;
}

void hd_watchdog_remove(hd_watch *watch)
{
    if (watch->command)
        hd_list_remove(&watch->link);
    watch->command = NULL;
}
