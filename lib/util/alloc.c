#include "util/alloc.h"

#include "arch/processor.h"
#include "util/valgrind.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

static atomic_bool injecting, failing_persistently, failure_happened;
static _Atomic int64_t requests_before_failure;

void hd_inject_failure(int64_t count, bool persistent)
{
    injecting = false;
    if (count < 0)
        return;
    requests_before_failure = count;
    failing_persistently = persistent;
    failure_happened = false;
    injecting = true;
}

bool hd_injected_failure_happened(void)
{
    return failure_happened;
}

static bool must_fail(void)
{
    if (HD_LIKELY(!atomic_load_explicit(&injecting, memory_order_relaxed)))
        return false;
    int64_t left = requests_before_failure--;
    if (left > 0 || (left < 0 && !failing_persistently))
        return false;
    failure_happened = true;
    errno = ENOMEM;
    return true;
}

void *hd_malloc(size_t size)
{
    return must_fail() ? NULL : malloc(size ? size : 1);
}

void *hd_calloc(size_t count, size_t size)
{
    return must_fail() ? NULL : calloc(count ? count : 1, size ? size : 1);
}

void *hd_realloc(void *memory, size_t size)
{
    return must_fail() ? NULL : realloc(memory, size ? size : 1);
}

void *hd_aligned_alloc(size_t alignment, size_t size)
{
    void *memory = NULL;
    if (must_fail() || posix_memalign(&memory, HD_MAX(alignment, sizeof(void *)), size ? size : 1))
        return NULL;
    return memory;
}

void *hd_memdup(const void *bytes, size_t size)
{
    void *copy = hd_malloc(size);
    return copy ? memcpy(copy, bytes, size) : NULL;
}

char *hd_strdup(const char *text)
{
    return must_fail() ? NULL : strdup(text);
}

void *hd_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    void *memory = must_fail() ? MAP_FAILED : mmap(address, size, protection, flags, fd, offset);
    return memory == MAP_FAILED ? NULL : memory;
}

/* Heddle's threads still run at exit. glibc points only into the middle of a thread's table of
 * local storage, so valgrind would call the table possibly lost. */
static void show_table_to_valgrind(pthread_t thread)
{
    enum { TABLE_HEADER_BYTES = 16 };
    static const char *volatile tables[1024];
    static atomic_uint count;
    if (RUNNING_ON_VALGRIND)
        tables[count++ % HD_COUNT(tables)] = hd_thread_storage_table(thread) - TABLE_HEADER_BYTES;
}

typedef struct thread_job {
    void *(*run)(void *);
    void *argument;
} thread_job;

static _Thread_local bool is_ours;

static void *begin_thread(void *allocated)
{
    const thread_job job = *(thread_job *)allocated;
    free(allocated);
    is_ours = true;
    return job.run(job.argument);
}

bool hd_thread_is_ours(void)
{
    return is_ours;
}

bool hd_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument)
{
    thread_job *job = hd_calloc(1, sizeof *job);
    if (!job)
        return false;
    *job = (thread_job){run, argument};
    static const int synchronous[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGPROF};
    sigset_t blocked, saved;
    sigfillset(&blocked);
    for (size_t i = 0; i < HD_COUNT(synchronous); i++)
        sigdelset(&blocked, synchronous[i]);
    pthread_sigmask(SIG_SETMASK, &blocked, &saved);
    bool started = pthread_create(thread, NULL, begin_thread, job) == 0;
    pthread_sigmask(SIG_SETMASK, &saved, NULL);
    if (started) {
        pthread_setname_np(*thread, name);
        show_table_to_valgrind(*thread);
    } else {
        free(job);
    }
    return started;
}
