#include "core/base/lock.h"

#include "arch/memory.h"
#include "util/cancellation.h"

#include <sched.h>

static struct {
    pthread_mutex_t mutex; /* held for well under a microsecond, so spinning beats sleeping */
    _Alignas(HD_CACHE_LINE_BYTES) _Atomic uint32_t waits_begun, waits_ended;
} lock = {.mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP};

HD_FAST_THREAD_LOCAL uint32_t hd_lock_depth;

typedef struct thread_state {
    uint32_t entries; /* like hd_lock_depth, but not cleared while the lock is suspended */
    int former_cancellation;
    bool running_calls; /* calls defer further calls: a loop here keeps the stack flat */
    hd_deferred *first, *last;
} thread_state;

static HD_FAST_THREAD_LOCAL thread_state this_thread;

static void take(void)
{
    if (pthread_mutex_trylock(&lock.mutex) != 0) {
        lock.waits_begun++;
        pthread_mutex_lock(&lock.mutex);
        atomic_store_explicit(&lock.waits_ended, lock.waits_ended + 1, memory_order_relaxed);
    }
}

static void drop(thread_state *state)
{
    pthread_mutex_unlock(&lock.mutex);
    if (state->running_calls)
        return;
    state->running_calls = true;
    for (hd_deferred *call; (call = state->first);) {
        state->first = call->next;
        call->run(call);
    }
    state->running_calls = false;
}

void hd_lock(void)
{
    thread_state *state = &this_thread;
    if (state->entries++ == 0)
        state->former_cancellation = hd_cancellation_hold();
    if (hd_lock_depth++ == 0)
        take();
}

void hd_unlock(void)
{
    thread_state *state = &this_thread;
    hd_assert_locked();
    if (--hd_lock_depth == 0)
        drop(state);
    if (--state->entries == 0)
        hd_cancellation_restore(&state->former_cancellation);
}

uint32_t hd_lock_suspend(void)
{
    thread_state *state = &this_thread;
    uint32_t depth = hd_lock_depth;
    hd_lock_depth = 0;
    if (depth)
        drop(state);
    return depth;
}

void hd_lock_resume(uint32_t depth)
{
    if (depth)
        take();
    hd_lock_depth = depth;
}

void hd_lock_give_way(void)
{
    uint32_t ended = lock.waits_ended;
    if (lock.waits_begun == ended)
        return;
    /* A mutex is not fair: taking it again at once would beat a waiter that has to wake first. */
    uint32_t depth = hd_lock_suspend();
    while (lock.waits_ended == ended)
        sched_yield();
    hd_lock_resume(depth);
}

void hd_after_unlock(hd_deferred *call, void (*run)(hd_deferred *call))
{
    hd_assert_locked();
    thread_state *state = &this_thread;
    *call = (hd_deferred){.run = run};
    if (state->first)
        state->last->next = call;
    else
        state->first = call;
    state->last = call;
}
