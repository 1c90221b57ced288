/* Which variants keep their machine code; eviction.h says why some cannot.
 *
 * Counting a launch takes a lock, and most programs have far fewer than MOST_PERMANENT variants. So
 * that many are never unloaded, and their launches cost nothing here. Each later one is *held*
 * while it has launches in flight, and otherwise waits in a list of idle ones. When that passes
 * MOST_IDLE, the one that has been idle longest is unloaded.
 *
 * A program that launches 5,000 kernels in turn thus keeps the first 2,048 and the latest 1,024
 * loaded. The next launch of any other finds its code in the cache on disk. */
#include "drivers/cpu/eviction.h"

#include "util/alloc.h"
#include "util/tasks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_PERMANENT = 2048, MOST_IDLE = 1024 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* guards these */
static uint32_t permanent_count, idle_count;
static hd_list idle = {&idle, &idle}; /* the least recently launched first */

typedef struct unloading {
    hd_task task;
    hd_compiled *compiled;
} unloading;

static void unload(hd_task *task)
{
    unloading *job = HD_CONTAINER(task, unloading, task);
    hd_compiled_free(job->compiled);
    free(job);
}

/* Unloading takes the dynamic loader's lock, whose holder may be waiting for this very worker. So
 * another thread does it if there can be one. */
static void unload_soon(hd_compiled *compiled)
{
    unloading *job = hd_calloc(1, sizeof *job);
    if (job)
        job->compiled = compiled;
    if (job && hd_task_start(&job->task, unload))
        return;
    free(job);
    hd_compiled_free(compiled);
}

static void leave_idle_list(hd_variant *variant)
{
    idle_count -= !hd_list_empty(&variant->idle_link);
    hd_list_remove(&variant->idle_link);
}

static hd_compiled *evict(hd_variant *variant)
{
    leave_idle_list(variant);
    hd_tiering_forget(variant);
    variant->code = NULL;
    memset(&variant->race, 0, sizeof variant->race);
    return atomic_exchange(&variant->compiled, NULL);
}

void hd_eviction_add(hd_variant *variant)
{
    hd_list_init(&variant->idle_link);
    pthread_mutex_lock(&lock);
    variant->evictable = permanent_count == MOST_PERMANENT;
    permanent_count += !variant->evictable;
    pthread_mutex_unlock(&lock);
}

void hd_eviction_remove(hd_variant *variant)
{
    pthread_mutex_lock(&lock);
    permanent_count -= !variant->evictable;
    leave_idle_list(variant);
    pthread_mutex_unlock(&lock);
}

void hd_eviction_hold(hd_variant *variant)
{
    pthread_mutex_lock(&lock);
    variant->holders++;
    leave_idle_list(variant);
    pthread_mutex_unlock(&lock);
}

void hd_eviction_release(hd_variant *variant)
{
    hd_compiled *evicted = NULL;
    pthread_mutex_lock(&lock);
    if (--variant->holders == 0) {
        hd_list_append(&idle, &variant->idle_link);
        if (++idle_count > MOST_IDLE)
            evicted = evict(HD_CONTAINER(idle.next, hd_variant, idle_link));
    }
    pthread_mutex_unlock(&lock);
    if (evicted)
        unload_soon(evicted);
}
