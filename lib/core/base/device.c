#include "core/base/device.h"

#include "core/base/usage.h"
#include "util/log.h"

#include <string.h>

static hd_device devices[HD_MAX_DEVICES];
static uint32_t device_count;

static _Atomic CUresult availability = CUDA_ERROR_NOT_INITIALIZED;
static atomic_bool starting, forked;
static HD_FAST_THREAD_LOCAL bool in_callback;

static void add_device(const hd_device_choice *choice)
{
    const hd_model *model = choice->model;
    hd_device *device = &devices[device_count];
    *device = (hd_device){.info = {.size = sizeof device->info,
                                   .model = model->name,
                                   .ordinal = device_count++,
                                   .architecture = model->architecture,
                                   .sm_count = choice->sm_count,
                                   .warps_per_sm = model->warps_per_sm,
                                   .blocks_per_sm = model->blocks_per_sm,
                                   .registers_per_sm = model->registers_per_sm,
                                   .shared_bytes_per_sm = model->shared_per_sm,
                                   .independent_lanes = model->independent_lanes},
                          .model = model,
                          .memory_bytes = choice->memory_bytes,
                          .position = choice->position,
                          .is_alone = choice->is_alone,
                          .pageable = choice->pageable};
    memcpy(device->uuid.bytes, choice->uuid, sizeof choice->uuid);
}

/* The child has none of our threads, and its copies of their locks may be held for ever. */
static void disable_in_child(void)
{
    forked = starting;
    if (forked)
        availability = CUDA_ERROR_NOT_INITIALIZED;
}

__attribute__((constructor)) static void watch_for_fork(void)
{
    pthread_atfork(NULL, NULL, disable_in_child);
}

static CUresult explain_fork(void)
{
    static atomic_flag explained = ATOMIC_FLAG_INIT;
    if (!atomic_flag_test_and_set(&explained))
        hd_log(HD_LOG_ERROR, "CUDA cannot be used in a process that was forked after cuInit; fork "
                             "before the first CUDA call, or exec in the child");
    return CUDA_ERROR_NOT_INITIALIZED;
}

CUresult hd_driver_begin_start(void)
{
    if (forked)
        return explain_fork();
    starting = true;
    return CUDA_SUCCESS;
}

void hd_driver_publish(const hd_device_list *list)
{
    for (uint32_t i = 0; i < list->count; i++)
        add_device(&list->devices[i]);
    hd_usage_publish(list);
    availability = CUDA_SUCCESS;
}

bool hd_driver_is_running(void)
{
    return availability == CUDA_SUCCESS;
}

bool hd_driver_was_forked(void)
{
    return forked;
}

CUresult hd_driver_status(void)
{
    CUresult status = availability;
    if (HD_UNLIKELY(status))
        return forked ? explain_fork() : status;
    return in_callback ? CUDA_ERROR_NOT_PERMITTED : CUDA_SUCCESS;
}

void hd_driver_set_in_callback(bool inside)
{
    in_callback = inside;
}

uint32_t hd_device_count(void)
{
    return device_count;
}

hd_device *hd_device_at(CUdevice ordinal)
{
    return (uint32_t)ordinal < device_count ? &devices[ordinal] : NULL;
}

bool hd_device_charge(hd_device *device, uint64_t size)
{
    hd_assert_locked();
    if (size > device->memory_bytes - device->memory_used)
        return false;
    device->memory_used += size;
    hd_usage_set_memory(device->position, device->memory_used);
    return true;
}

void hd_device_refund(hd_device *device, uint64_t size)
{
    hd_assert_locked();
    assert(size <= device->memory_used);
    device->memory_used -= size;
    hd_usage_set_memory(device->position, device->memory_used);
}
