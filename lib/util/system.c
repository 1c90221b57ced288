#include "util/system.h"

#include <dlfcn.h>
#include <limits.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <time.h>
#include <unistd.h>

/* Reads up to two leading numbers; one that is absent, or the word "max", gives 0. */
static void read_numbers(const char *path, long numbers[2])
{
    char line[64] = "", *rest;
    FILE *file = fopen(path, "re");
    if (file) {
        if (!fgets(line, sizeof line, file))
            line[0] = '\0';
        fclose(file);
    }
    numbers[0] = strtol(line, &rest, 10);
    numbers[1] = strtol(rest, NULL, 10);
}

static uint32_t within_quota(uint32_t cores, long quota, long period)
{
    return quota > 0 && period > 0 ? (uint32_t)HD_MIN(cores, (quota + period - 1) / period) : cores;
}

/* In version 2, a quota on the process's group or on any ancestor applies. */
static uint32_t within_unified_cgroup(uint32_t cores)
{
    char line[PATH_MAX], path[PATH_MAX + 32];
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return cores;
    while (fgets(line, sizeof line, groups)) {
        if (strncmp(line, "0::", 3) != 0)
            continue;
        char *group = line + 3;
        for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
            long limit[2];
            *end = '\0';
            snprintf(path, sizeof path, "/sys/fs/cgroup%s/cpu.max", group);
            read_numbers(path, limit);
            cores = within_quota(cores, limit[0], limit[1]);
        }
    }
    fclose(groups);
    return cores;
}

uint32_t hd_usable_cores(void)
{
    cpu_set_t allowed;
    long count = sched_getaffinity(0, sizeof allowed, &allowed) ? sysconf(_SC_NPROCESSORS_ONLN)
                                                                : CPU_COUNT(&allowed);
    long quota[2], period[2];
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_quota_us", quota);
    read_numbers("/sys/fs/cgroup/cpu/cpu.cfs_period_us", period);
    return within_unified_cgroup(within_quota((uint32_t)HD_MAX(count, 1), quota[0], period[0]));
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
