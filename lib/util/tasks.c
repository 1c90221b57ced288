#include "util/tasks.h"

#include "util/alloc.h"
#include "util/system.h"

#include <time.h>

#define IDLE_NS UINT64_C(250000000)

static struct {
    pthread_mutex_t lock; /* guards the rest */
    pthread_cond_t queued;
    hd_list queue;
    uint32_t threads, idle;
    bool starting; /* one thread starts at a time, so a burst of short tasks needs only a few */
} pool = {.lock = PTHREAD_MUTEX_INITIALIZER,
          .queued = PTHREAD_COND_INITIALIZER,
          .queue = {&pool.queue, &pool.queue}};

static void *serve(void *unused);

static void summon_thread(void)
{
    pthread_t thread;
    if (pool.idle) {
        pthread_cond_signal(&pool.queued);
    } else if (!pool.starting && hd_thread_start(&thread, "heddle-task", serve, NULL)) {
        pthread_detach(thread);
        pool.starting = true;
        pool.threads++;
    }
}

static hd_task *await_task(void)
{
    uint64_t end = hd_now_ns() + IDLE_NS;
    struct timespec deadline = {(time_t)(end / 1000000000), (long)(end % 1000000000)};
    pool.idle++;
    while (hd_list_empty(&pool.queue) &&
           !pthread_cond_clockwait(&pool.queued, &pool.lock, CLOCK_MONOTONIC, &deadline)) {
    }
    pool.idle--;
    hd_list *link = hd_list_pop(&pool.queue);
    return link ? HD_CONTAINER(link, hd_task, link) : NULL;
}

static void *serve(void *unused)
{
    (void)unused;
    pthread_mutex_lock(&pool.lock);
    pool.starting = false;
    for (hd_task *task; (task = await_task());) {
        if (!hd_list_empty(&pool.queue))
            summon_thread();
        pthread_mutex_unlock(&pool.lock);
        task->run(task);
        pthread_mutex_lock(&pool.lock);
    }
    pool.threads--;
    pthread_mutex_unlock(&pool.lock);
    return NULL;
}

bool hd_task_start(hd_task *task, void (*run)(hd_task *task))
{
    task->run = run;
    pthread_mutex_lock(&pool.lock);
    summon_thread();
    bool served = pool.threads != 0;
    if (served)
        hd_list_append(&pool.queue, &task->link);
    pthread_mutex_unlock(&pool.lock);
    return served;
}
