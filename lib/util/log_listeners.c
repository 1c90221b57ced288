#include "util/log_listeners.h"

#include <sched.h>
#include <stdatomic.h>

typedef enum state { FREE, CHANGING, LISTENING } state;

typedef struct listener {
    _Atomic state state;
    _Atomic uint32_t callers;
    hd_log_listener *function;
    void *data;
} listener;

static listener listeners[32];

/* The one that this thread is in. What it causes to be logged is not passed on. */
static _Thread_local const listener *running;

static bool change(listener *entry, state from)
{
    return atomic_compare_exchange_strong(&entry->state, &from, CHANGING);
}

void *hd_log_listen(hd_log_listener *function, void *data)
{
    for (listener *entry = listeners; entry < listeners + HD_COUNT(listeners); entry++) {
        if (change(entry, FREE)) {
            entry->function = function;
            entry->data = data;
            entry->state = LISTENING;
            return entry;
        }
    }
    return NULL;
}

bool hd_log_stop_listening(const void *handle)
{
    for (listener *entry = listeners; entry < listeners + HD_COUNT(listeners); entry++) {
        if (entry == handle && change(entry, LISTENING)) {
            while (entry->callers > (running == entry))
                sched_yield();
            entry->state = FREE;
            return true;
        }
    }
    return false;
}

void hd_log_tell_listeners(unsigned level, char *message, size_t length)
{
    if (running)
        return;
    for (listener *entry = listeners; entry < listeners + HD_COUNT(listeners); entry++) {
        entry->callers++;
        running = entry;
        if (entry->state == LISTENING)
            entry->function(entry->data, level, message, length);
        running = NULL;
        entry->callers--;
    }
}
