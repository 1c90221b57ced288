/* The core's one lock, which guards every object in lib/core unless a field says otherwise.
 *
 * Entry points hold it throughout, so an object that was looked up stays as it is. Nothing slow
 * happens under it: commands start once it is dropped, and a function that parses or waits is
 * marked "may unlock". Across such a call, keep a reference to whatever is needed afterwards.
 * Every other function in lib/core needs the lock held, unless it says otherwise. */
#ifndef HD_CORE_BASE_LOCK_H
#define HD_CORE_BASE_LOCK_H

#include "util/base.h"

#include <assert.h>
#include <pthread.h>
#include <stdatomic.h>

/* How many levels of it this thread holds. */
extern HD_FAST_THREAD_LOCAL uint32_t hd_lock_depth;

static inline bool hd_lock_is_held(void)
{
    return hd_lock_depth > 0;
}

/* The first opens a function that changes the core's state, and the second one that is slow. */
#define hd_assert_locked() assert(hd_lock_is_held())
#define hd_assert_unlocked() assert(!hd_lock_is_held())

/* These nest. The outermost unlock starts the commands that became ready meanwhile. Until
 * then, even while the lock is suspended, pthread_cancel cannot end the thread. */
void hd_lock(void);
void hd_unlock(void);

/* Drops every level of the lock around slow work. Pass the result to hd_lock_resume. */
uint32_t hd_lock_suspend(void);
void hd_lock_resume(uint32_t depth);

/* For a long loop that needs the lock: gives it to another thread for a turn, if one is waiting.
 * May unlock. */
void hd_lock_give_way(void);

/* A call that this thread makes once it has dropped the lock. */
typedef struct hd_deferred {
    struct hd_deferred *next;
    void (*run)(struct hd_deferred *call);
} hd_deferred;

void hd_after_unlock(hd_deferred *call, void (*run)(hd_deferred *call));

#endif
