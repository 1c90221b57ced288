#include "util/tasks.h"

#include "util/alloc.h"
#include "util/system.h"

#include <stdatomic.h>
#include <time.h>

#define IDLE_NS UINT64_C(250000000)
#define MAX_HELPERS 63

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

/* False if a thread has taken it already. */
static bool withdraw(hd_task *task)
{
    pthread_mutex_lock(&pool.lock);
    bool queued = !hd_list_empty(&task->link);
    hd_list_remove(&task->link);
    pthread_mutex_unlock(&pool.lock);
    return queued;
}

typedef struct loop {
    void (*run)(void *data, size_t index);
    void *data;
    size_t count;
    atomic_size_t next;
    _Atomic uint32_t helping;
} loop;

typedef struct helper {
    hd_task task;
    loop *shared;
} helper;

static void take_indices(loop *shared)
{
    for (size_t index; (index = shared->next++) < shared->count;)
        shared->run(shared->data, index);
}

static void help(hd_task *task)
{
    loop *shared = HD_CONTAINER(task, helper, task)->shared;
    take_indices(shared);
    if (--shared->helping == 0)
        hd_futex_wake(&shared->helping);
}

void hd_parallel_for(size_t count, uint32_t threads, void (*run)(void *data, size_t index),
                     void *data)
{
    loop shared = {.run = run, .data = data, .count = count};
    helper helpers[MAX_HELPERS];
    size_t started = 0;
    for (; started + 1 < HD_MIN(count, threads) && started < MAX_HELPERS; started++) {
        helpers[started].shared = &shared;
        shared.helping++;
        if (!hd_task_start(&helpers[started].task, help)) {
            shared.helping--;
            break;
        }
    }
    take_indices(&shared);
    for (size_t i = 0; i < started; i++)
        if (withdraw(&helpers[i].task))
            shared.helping--;
    for (uint32_t left; (left = shared.helping);)
        hd_futex_wait(&shared.helping, left, UINT64_MAX);
}
