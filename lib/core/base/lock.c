#include "core/base/lock.h"

#include "util/cancellation.h"

/* It is held for well under a microsecond, so spinning for it beats sleeping. */
static pthread_mutex_t mutex = PTHREAD_ADAPTIVE_MUTEX_INITIALIZER_NP;

typedef struct thread_state {
    uint32_t depth;
    uint32_t entries; /* like `depth`, but not cleared while the lock is suspended */
    int former_cancellation;
    bool running_calls; /* calls defer further calls: a loop here keeps the stack flat */
    hd_deferred *first, *last;
} thread_state;

static _Thread_local thread_state this_thread;

static void drop(thread_state *state)
{
    pthread_mutex_unlock(&mutex);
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
    if (state->depth++ == 0)
        pthread_mutex_lock(&mutex);
}

void hd_unlock(void)
{
    thread_state *state = &this_thread;
    if (--state->depth == 0)
        drop(state);
    if (--state->entries == 0)
        hd_cancellation_restore(&state->former_cancellation);
}

uint32_t hd_lock_suspend(void)
{
    thread_state *state = &this_thread;
    uint32_t depth = state->depth;
    state->depth = 0;
    if (depth)
        drop(state);
    return depth;
}

void hd_lock_resume(uint32_t depth)
{
    if (depth)
        pthread_mutex_lock(&mutex);
    this_thread.depth = depth;
}

void hd_after_unlock(hd_deferred *call, void (*run)(hd_deferred *call))
{
    thread_state *state = &this_thread;
    *call = (hd_deferred){.run = run};
    if (state->first)
        state->last->next = call;
    else
        state->first = call;
    state->last = call;
}
