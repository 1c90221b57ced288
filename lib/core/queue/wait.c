/* How a host thread waits for a command. */
#include "core/queue/command.h"

#include "arch/processor.h"
#include "core/base/backend.h"
#include "util/settings.h"
#include "util/system.h"

#include <sched.h>

/* Sleeping and waking cost more than a small kernel, so a thread first watches for a while. It
 * spins only briefly and only on a core that no worker wants; after that it keeps offering its
 * core. */
enum { SPIN_NS = 4000, WATCH_NS = 150000 };

/* On a crowded machine each offer is taken for a whole time slice, and a sleeper would be woken
 * sooner. So a thread that has been kept off its core for long stops offering it for a while. */
enum { SLOW_YIELD_NS = 500000, ABSTINENCE_NS = 50000000 };

enum { WATCHING, SLEEPING, RELEASED };

typedef struct hd_waiter {
    struct hd_waiter *next;
    hd_deferred waking;
    _Atomic uint32_t state;
} hd_waiter;

static _Atomic uint64_t wanted_workers; /* by the work now running; changed with the lock */

void hd_workers_engage(uint64_t parts)
{
    atomic_store_explicit(&wanted_workers, wanted_workers + HD_MIN(parts, HD_MAX_WORKERS),
                          memory_order_relaxed);
}

void hd_workers_disengage(uint64_t parts)
{
    atomic_store_explicit(&wanted_workers, wanted_workers - HD_MIN(parts, HD_MAX_WORKERS),
                          memory_order_relaxed);
}

static bool watch(hd_waiter *waiter)
{
    if (waiter->state == RELEASED)
        return true;
    static HD_FAST_THREAD_LOCAL uint64_t no_yield_before;
    uint64_t start = hd_now_ns(), now = start;
    for (uint64_t end = wanted_workers < hd_settings_get()->threads ? start + SPIN_NS : 0;
         now < end; now = hd_now_ns()) {
        if (waiter->state == RELEASED)
            return true;
        hd_pause();
    }
    while (waiter->state != RELEASED && now >= no_yield_before && now < start + WATCH_NS) {
        uint64_t before = now;
        sched_yield();
        if ((now = hd_now_ns()) - before > SLOW_YIELD_NS)
            no_yield_before = now + ABSTINENCE_NS;
    }
    return waiter->state == RELEASED;
}

static bool sleep_until(hd_waiter *waiter, uint64_t deadline_ns)
{
    uint32_t watching = WATCHING;
    atomic_compare_exchange_strong(&waiter->state, &watching, SLEEPING);
    while (waiter->state != RELEASED) {
        if (hd_now_ns() >= deadline_ns)
            return false;
        hd_futex_wait(&waiter->state, SLEEPING, deadline_ns);
    }
    return true;
}

static void wake(hd_deferred *call)
{
    hd_waiter *waiter = HD_CONTAINER(call, hd_waiter, waking);
    if (atomic_exchange(&waiter->state, RELEASED) == SLEEPING)
        hd_futex_wake(&waiter->state);
}

void hd_command_wake_waiters(hd_command *command)
{
    for (hd_waiter *waiter = command->waiters; waiter; waiter = waiter->next)
        hd_after_unlock(&waiter->waking, wake);
}

static void withdraw(hd_command *command, hd_waiter *waiter)
{
    if (command->done) { /* just too late: another thread is about to write to `waiter` */
        uint32_t depth = hd_lock_suspend();
        sleep_until(waiter, UINT64_MAX);
        hd_lock_resume(depth);
        return;
    }
    hd_waiter **link = &command->waiters;
    while (*link != waiter)
        link = &(*link)->next;
    *link = waiter->next;
}

bool hd_command_wait_until(hd_command *command, uint64_t deadline_ns)
{
    hd_assert_locked();
    if (command->done)
        return true;
    bool may_watch = !(command->context->flags & CU_CTX_SCHED_BLOCKING_SYNC);
    hd_waiter waiter = {.next = command->waiters, .state = WATCHING};
    command->waiters = &waiter;
    hd_command_retain(command);
    HD_REPORT(command->context, .kind = HEDDLE_EVENT_BLOCK, .command = command->id);

    uint32_t depth = hd_lock_suspend();
    bool released = (may_watch && watch(&waiter)) || sleep_until(&waiter, deadline_ns);
    hd_lock_resume(depth);

    HD_REPORT(command->context, .kind = HEDDLE_EVENT_BLOCK, .command = command->id, .other = 1);
    if (!released)
        withdraw(command, &waiter);
    bool done = command->done;
    if (done)
        command->waiters = NULL;
    hd_command_release(command);
    return done;
}

void hd_command_wait(hd_command *command)
{
    hd_command_wait_until(command, UINT64_MAX);
}
