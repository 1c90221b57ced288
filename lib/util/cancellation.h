/* No call into Heddle is a cancellation point: a thread that pthread_cancel ended in mid-call would
 * leave locks held and work half queued. The request waits until the call has returned. */
#ifndef HD_UTIL_CANCELLATION_H
#define HD_UTIL_CANCELLATION_H

#include <pthread.h>

/* Returns the former state, for hd_cancellation_restore. */
static inline int hd_cancellation_hold(void)
{
    int former;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &former);
    return former;
}

static inline void hd_cancellation_restore(const int *former)
{
    pthread_setcancelstate(*former, NULL);
}

/* Until the scope ends. hd_lock does the same, so this is for code that runs without it. */
#define HD_HOLD_CANCELLATION()                                                                \
    __attribute__((cleanup(hd_cancellation_restore), unused)) const int former_cancellation = \
        hd_cancellation_hold()

#endif
