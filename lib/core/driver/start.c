#include "core/driver/start.h"

#include "core/base/backend.h"
#include "core/driver/context.h"
#include "core/driver/engine_calls.h"
#include "core/driver/runtime.h"
#include "core/work/host.h"
#include "util/cancellation.h"
#include "util/channel.h"
#include "util/settings.h"

#include <stdlib.h>

static CUresult start_result;
static void (*_Atomic after_start)(void);

/* A program that never synchronizes still gets the output of the kernels that did run. */
static void print_remaining_output(void)
{
    if (!hd_driver_is_running())
        return;
    hd_lock();
    HD_FOR_LIST (link, hd_contexts())
        hd_output_print(&HD_CONTAINER(link, hd_context, link)->output);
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
    hd_context_set_parts(&hd_parts_of_contexts);
    atexit(print_remaining_output);
    hd_driver_publish(&list);
    return CUDA_SUCCESS;
}

static void start_once(void)
{
    HD_HOLD_CANCELLATION();
    hd_supply_engine_calls();
    start_result = configure();
}

CUresult hd_driver_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    HD_TRY(hd_driver_begin_start());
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
