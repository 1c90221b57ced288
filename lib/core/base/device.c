#include "core/base/device.h"

#include "core/base/backend.h"
#include "core/base/lock.h"
#include "core/driver/runtime.h"
#include "util/cancellation.h"
#include "util/channel.h"
#include "util/settings.h"

#include <string.h>

static hd_device devices[HD_MAX_DEVICES];
static uint32_t device_count;

static _Atomic CUresult availability = CUDA_ERROR_NOT_INITIALIZED;
static CUresult start_result;
static atomic_bool starting, forked;
static void (*_Atomic after_start)(void);
static _Thread_local bool in_callback;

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

/* A program that never synchronizes still gets the output of the kernels that did run. */
static void print_remaining_output(void)
{
    if (availability != CUDA_SUCCESS)
        return;
    hd_lock();
    HD_FOR_LIST (link, hd_contexts())
        hd_services_print(&HD_CONTAINER(link, hd_context, link)->services);
    hd_unlock();
}

static CUresult configure(void)
{
    const hd_settings *settings = hd_settings_read_at_start();
    hd_device_list list;
    if (settings->error[0] || !hd_device_list_parse(&list, settings->devices,
                                                    settings->visible_devices, settings->threads)) {
        hd_log(HD_LOG_ERROR, "%s", settings->error[0] ? settings->error : list.error);
        return CUDA_ERROR_INVALID_VALUE;
    }
    if (!list.count)
        return CUDA_ERROR_NO_DEVICE;
    /* Counted here, so that a tool which is watching notices if sim is never loaded. */
    if (hd_channel_to_tool())
        hd_channel_to_tool()->started++;
    if (!(hd_backend = hd_backend_open(settings->driver)))
        return CUDA_ERROR_SHARED_OBJECT_INIT_FAILED;
    for (uint32_t i = 0; i < list.count; i++)
        add_device(&list.devices[i]);
    atexit(print_remaining_output);
    availability = CUDA_SUCCESS;
    return CUDA_SUCCESS;
}

static void start_once(void)
{
    HD_HOLD_CANCELLATION();
    start_result = configure();
}

CUresult hd_driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    if (forked)
        return explain_fork();
    starting = true;
    pthread_once(&once, start_once);
    void (*started)(void) = after_start;
    if (started && !start_result)
        started();
    return start_result;
}

void hd_driver_on_start(void (*started)(void))
{
    after_start = started;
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
    if (size > device->memory_bytes - device->memory_used)
        return false;
    device->memory_used += size;
    return true;
}

void hd_device_refund(hd_device *device, uint64_t size)
{
    device->memory_used -= size;
}
