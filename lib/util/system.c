#include "util/system.h"

#include "util/cancellation.h"
#include "util/cgroup.h"

#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

static hd_cgroup_limits cgroup_limits;

static void read_cgroup_limits(void)
{
    cgroup_limits = hd_cgroup_read_limits("");
}

/* Read once, since that takes dozens of files. */
static const hd_cgroup_limits *own_cgroup(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_cgroup_limits);
    return &cgroup_limits;
}

/* Affinity belongs to each thread, and a program may pin one of its own to a core. So the process's
 * is taken to be its first thread's, with this thread's. */
static bool get_process_affinity(cpu_set_t *allowed)
{
    cpu_set_t first;
    if (sched_getaffinity(0, sizeof *allowed, allowed))
        return false;
    if (!sched_getaffinity(getpid(), sizeof first, &first))
        CPU_OR(allowed, allowed, &first);
    return true;
}

void hd_adopt_process_affinity(void)
{
    cpu_set_t allowed;
    if (get_process_affinity(&allowed))
        sched_setaffinity(0, sizeof allowed, &allowed);
}

uint32_t hd_usable_cores(void)
{
    cpu_set_t allowed;
    long count =
        get_process_affinity(&allowed) ? CPU_COUNT(&allowed) : sysconf(_SC_NPROCESSORS_ONLN);
    return (uint32_t)HD_MIN((uint64_t)HD_MAX(count, 1), own_cgroup()->cores);
}

uint64_t hd_usable_memory_bytes(void)
{
    struct sysinfo host;
    uint64_t ram = sysinfo(&host) ? UINT64_MAX : (uint64_t)host.totalram * host.mem_unit;
    return HD_MIN(ram, own_cgroup()->memory_bytes);
}

uint64_t hd_host_memory_bytes(void)
{
    struct sysinfo host;
    return sysinfo(&host) ? 0 : ((uint64_t)host.totalram + host.totalswap) * host.mem_unit;
}

uint64_t hd_now_ns(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec;
}

static struct timespec to_timespec(uint64_t ns)
{
    return (struct timespec){(time_t)(ns / 1000000000), (long)(ns % 1000000000)};
}

void hd_sleep_ns(uint64_t duration)
{
    HD_HOLD_CANCELLATION();
    struct timespec time = to_timespec(duration);
    nanosleep(&time, NULL);
}

void hd_futex_wait(_Atomic uint32_t *word, uint32_t expected, uint64_t deadline_ns)
{
    struct timespec deadline = to_timespec(deadline_ns);
    syscall(SYS_futex, word, FUTEX_WAIT_BITSET_PRIVATE, expected,
            deadline_ns == UINT64_MAX ? NULL : &deadline, NULL, FUTEX_BITSET_MATCH_ANY);
}

void hd_futex_wake(_Atomic uint32_t *word)
{
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, INT_MAX, NULL, NULL, 0);
}

static char prefix[PATH_MAX];

/* At load time, since the library's path may be relative to a working directory that changes. */
__attribute__((constructor)) static void find_prefix(void)
{
    Dl_info library;
    if (!dladdr(prefix, &library) || !realpath(library.dli_fname, prefix))
        return;
    for (int level = 0; level < 3; level++) { /* lib/heddle/libheddle.so */
        char *slash = strrchr(prefix, '/');
        if (slash)
            *slash = '\0';
    }
}

const char *hd_install_prefix(void)
{
    return prefix;
}
