#include "core/base/usage.h"

#include "core/base/lock.h"
#include "util/log.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/shm.h>
#include <time.h>
#include <unistd.h>

/* Change it with the layout below, since other releases may be running. */
#define SIGNATURE UINT64_C(0x3165737520646568)
#define TICK_NS 16000000

/* A history is one word, so a reader never sees half of a change: the samples, newest lowest; then
 * the tick of the newest, which wraps; then whether the activity has been under way since. */
#define TICK_MASK UINT64_C(0x7FFFFFFF)
#define UNDER_WAY (UINT64_C(1) << 63)

typedef struct device_figures {
    char model[16];
    uint64_t capacity;
    _Atomic uint64_t memory_bytes, histories[HD_ACTIVITIES];
    _Atomic int32_t contexts;
} device_figures;

typedef struct figures {
    _Atomic uint64_t signature; /* set last */
    device_figures devices[HD_MAX_DEVICES];
} figures;

static figures unpublished;
static figures *_Atomic own = &unpublished;
static int32_t under_way[HD_MAX_DEVICES][HD_ACTIVITIES];

/* A child has no devices, and must not keep its parent's figures alive. */
static void withdraw_in_child(void)
{
    if (own != &unpublished)
        shmdt(own);
    unpublished.signature = 0;
    own = &unpublished;
}

static figures *attach(int id, int flags)
{
    void *address = shmat(id, NULL, flags);
    return address == (void *)-1 ? NULL : address;
}

static figures *create_segment(void)
{
    int id = shmget(IPC_PRIVATE, sizeof(figures), 0600);
    figures *segment = id < 0 ? NULL : attach(id, 0);
    if (!segment)
        hd_log(HD_LOG_INFO, "nvidia-smi will not list this process: no shared memory (%s)",
               strerror(errno));
    if (id >= 0)
        shmctl(id, IPC_RMID, NULL);
    return segment;
}

void hd_usage_publish(const hd_device_list *list)
{
    pthread_atfork(NULL, NULL, withdraw_in_child);
    figures *segment = create_segment();
    if (segment)
        own = segment;
    for (const hd_device_choice *choice = list->devices; choice < list->devices + list->count;
         choice++) {
        device_figures *device = &own->devices[choice->position];
        strncpy(device->model, choice->model->name, sizeof device->model - 1);
        device->capacity = choice->memory_bytes;
    }
    own->signature = SIGNATURE;
}

void hd_usage_set_memory(uint32_t position, uint64_t bytes)
{
    hd_assert_locked();
    atomic_store_explicit(&own->devices[position].memory_bytes, bytes, memory_order_relaxed);
}

void hd_usage_count_context(uint32_t position, int change)
{
    hd_assert_locked();
    own->devices[position].contexts += change;
}

/* Adds the samples that are due, and drops UNDER_WAY. The coarse clock costs only a few loads. */
static uint64_t bring_up_to_date(uint64_t history)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    uint64_t tick = ((uint64_t)now.tv_sec * 1000000000 + (uint64_t)now.tv_nsec) / TICK_NS;
    unsigned due =
        (unsigned)HD_MIN((tick - (history >> HD_USAGE_SAMPLES)) & TICK_MASK, HD_USAGE_SAMPLES);
    uint32_t samples = (uint32_t)(history << due | (history & UNDER_WAY ? hd_low_bits(due) : 0));
    return (tick & TICK_MASK) << HD_USAGE_SAMPLES | samples;
}

void hd_usage_count_activity(uint32_t position, hd_activity activity, int change)
{
    hd_assert_locked();
    int32_t before = under_way[position][activity], after = before + change;
    assert(after >= 0);
    under_way[position][activity] = after;
    if (before && after)
        return;
    _Atomic uint64_t *history = &own->devices[position].histories[activity];
    atomic_store_explicit(history, bring_up_to_date(*history) | (after ? UNDER_WAY : 0),
                          memory_order_relaxed);
}

/* Fills in `usage`, if those figures show any on that device. */
static bool read_usage(const figures *all, const hd_device_choice *choice, hd_usage *usage)
{
    const device_figures *device = &all->devices[choice->position];
    if (all->signature != SIGNATURE || device->capacity != choice->memory_bytes ||
        strncmp(device->model, choice->model->name, sizeof device->model) != 0)
        return false;
    uint64_t bytes = device->memory_bytes;
    usage->memory_bytes = HD_MIN(bytes, choice->memory_bytes);
    for (size_t i = 0; i < HD_ACTIVITIES; i++)
        usage->samples[i] = (uint32_t)bring_up_to_date(device->histories[i]);
    return device->contexts || bytes;
}

/* The maker's number is 0 if it is in a namespace that we cannot see. Its segment outlasts it while
 * some other reader is attached. */
static bool may_be_figures(const struct shmid_ds *segment)
{
    uid_t user = geteuid();
    return segment->shm_segsz == sizeof(figures) && segment->shm_perm.mode & SHM_DEST &&
           (segment->shm_perm.cuid == user || user == 0) && segment->shm_cpid > 0 &&
           segment->shm_cpid != getpid() && (kill(segment->shm_cpid, 0) == 0 || errno != ESRCH);
}

void hd_usage_visit(const hd_device_choice *device,
                    void (*visit)(const hd_usage *usage, void *argument), void *argument)
{
    hd_usage usage = {.process = getpid()};
    if (read_usage(own, device, &usage))
        visit(&usage, argument);

    union {
        struct shm_info totals;
        struct shmid_ds segment;
    } status = {0};
    int last = shmctl(0, SHM_INFO, &status.segment);
    for (int index = 0; index <= last; index++) {
        int id = shmctl(index, SHM_STAT, &status.segment);
        figures *other = id >= 0 && may_be_figures(&status.segment) ? attach(id, SHM_RDONLY) : NULL;
        if (!other)
            continue;
        usage.process = status.segment.shm_cpid;
        bool is_user = read_usage(other, device, &usage);
        shmdt(other);
        if (is_user)
            visit(&usage, argument);
    }
}
