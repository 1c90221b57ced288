/* Background threads watch the clock, so the interpreter counts nothing, and a grid whose first
 * blocks are still running is noticed too. */
#include "drivers/cpu/tiering.h"

#include "util/alloc.h"
#include "util/settings.h"
#include "util/system.h"

#include <stdlib.h>
#include <time.h>

enum { MOST_THREADS = 8 };
#define NEVER UINT64_MAX

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
/* Under `lock`. */
static hd_variant *watched; /* those that are running, or that are due */
static uint32_t thread_count, waiting_threads;
static uint64_t next_look = NEVER; /* when a waiting thread wakes by itself */

static uint64_t due_time(const hd_variant *variant)
{
    if (variant->spent_ns >= variant->patience_ns)
        return 0;
    return variant->running_grids
               ? variant->running_since + variant->patience_ns - variant->spent_ns
               : NEVER;
}

static void unwatch(hd_variant *variant)
{
    if (!variant->watched)
        return;
    hd_variant **link = &watched;
    while (*link != variant)
        link = &(*link)->next_watched;
    *link = variant->next_watched;
    variant->watched = false;
}

static bool install(hd_variant *variant, hd_compiled *compiled)
{
    hd_compiled *none = NULL;
    bool first = atomic_compare_exchange_strong(&variant->compiled, &none, compiled);
    if (first)
        hd_race_prepare(&variant->race, compiled, &variant->code);
    return first;
}

void hd_tiering_install(hd_variant *variant, hd_compiled *compiled)
{
    if (!install(variant, compiled))
        hd_compiled_free(compiled);
}

static hd_compiled *build(const hd_jit_job *job, const char *name, hd_text *log)
{
    uint64_t start = hd_now_ns();
    hd_compiled *compiled = hd_compiled_build(job, log);
    if (compiled)
        hd_log(HD_LOG_INFO, "compiled %s for blocks of %ux%ux%u in %u ms", name,
               job->shape.block[0], job->shape.block[1], job->shape.block[2],
               (unsigned)((hd_now_ns() - start) / 1000000));
    return compiled;
}

bool hd_tiering_compile_now(hd_variant *variant, hd_text *log)
{
    hd_compiled *compiled = build(&variant->job, variant->name, log);
    if (compiled)
        hd_tiering_install(variant, compiled);
    pthread_mutex_lock(&lock);
    variant->attempted = true;
    unwatch(variant);
    pthread_mutex_unlock(&lock);
    return compiled != NULL;
}

/* Releases the lock meanwhile, so it works on copies: the module may be unloaded at any time. */
static void compile_in_background(hd_variant *variant)
{
    bool forgotten = false;
    hd_text log = {0};
    hd_jit_job job = variant->job;
    char *ir = hd_memdup(job.ir.bytes, job.ir.size), *name = hd_strdup(variant->name);
    job.ir.bytes = ir;
    variant->forgotten = &forgotten;
    pthread_mutex_unlock(&lock);
    hd_compiled *compiled = ir && name ? build(&job, name, &log) : NULL;
    if (!compiled && log.length)
        hd_log(HD_LOG_WARNING, "%s stays in the interpreter: %s", name, log.data);
    hd_text_free(&log);
    free(ir);
    free(name);
    pthread_mutex_lock(&lock);
    if (!forgotten)
        variant->forgotten = NULL;
    if (compiled && (forgotten || !install(variant, compiled))) {
        /* Freeing takes the dynamic loader's lock, whose holder may be unloading a module. */
        pthread_mutex_unlock(&lock);
        hd_compiled_free(compiled);
        pthread_mutex_lock(&lock);
    }
}

static void wait_until(uint64_t time)
{
    struct timespec deadline = {(time_t)(time / 1000000000), (long)(time % 1000000000)};
    waiting_threads++;
    next_look = time;
    if (time == NEVER)
        pthread_cond_wait(&changed, &lock);
    else
        pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &deadline);
    next_look = NEVER;
    waiting_threads--;
}

static void alert_a_thread(uint64_t due);

static void *watch(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        hd_variant *first = watched;
        for (hd_variant *variant = watched; variant; variant = variant->next_watched)
            if (due_time(variant) < due_time(first))
                first = variant;
        if (!first || due_time(first) > hd_now_ns()) {
            wait_until(first ? due_time(first) : NEVER);
            continue;
        }
        unwatch(first);
        first->attempted = true;
        if (watched)
            alert_a_thread(0);
        compile_in_background(first);
    }
    return unused;
}

static void alert_a_thread(uint64_t due)
{
    pthread_t thread;
    /* With two cores or more, one large kernel does not hold up the others. */
    uint32_t most = HD_MIN(hd_settings_get()->threads / 2 + 1, MOST_THREADS);
    if (waiting_threads) {
        if (due < next_look)
            pthread_cond_signal(&changed);
    } else if (thread_count < most && hd_thread_start(&thread, "heddle-tiering", watch, NULL)) {
        pthread_detach(thread);
        thread_count++;
    }
}

void hd_tiering_begin(hd_variant *variant)
{
    pthread_mutex_lock(&lock);
    if (!variant->running_grids++)
        variant->running_since = hd_now_ns();
    if (!variant->watched && !variant->attempted) {
        variant->watched = true;
        variant->next_watched = watched;
        watched = variant;
        alert_a_thread(due_time(variant));
    }
    pthread_mutex_unlock(&lock);
}

void hd_tiering_end(void *engine)
{
    hd_variant *variant = engine;
    pthread_mutex_lock(&lock);
    if (!--variant->running_grids)
        variant->spent_ns += hd_now_ns() - variant->running_since;
    if (due_time(variant) == NEVER)
        unwatch(variant);
    pthread_mutex_unlock(&lock);
}

void hd_tiering_forget(hd_variant *variant)
{
    pthread_mutex_lock(&lock);
    unwatch(variant);
    if (variant->forgotten)
        *variant->forgotten = true;
    variant->forgotten = NULL;
    variant->attempted = false;
    variant->spent_ns = 0;
    pthread_mutex_unlock(&lock);
}
