/* Checking a launch against its device's limits, and running it. */
#include "core/queue/command.h"

#include "core/base/backend.h"
#include "core/queue/stream.h"
#include "util/settings.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static _Atomic uint64_t wanted_workers; /* by the grids now running; changed with the lock */

static uint64_t volume(const uint32_t size[3])
{
    return (uint64_t)size[0] * size[1] * size[2];
}

static CUresult refuse(const hd_launch *launch, CUresult error, const char *what, uint64_t given,
                       uint64_t limit)
{
    hd_log(HD_LOG_INFO, "%s was not launched: %s is %" PRIu64 ", and the limit is %" PRIu64,
           launch->function->kernel->name, what, given, limit);
    return error;
}

static CUresult within(const hd_launch *launch, const char *what, uint64_t given, uint64_t limit)
{
    return given <= limit ? CUDA_SUCCESS
                          : refuse(launch, CUDA_ERROR_INVALID_VALUE, what, given, limit);
}

static CUresult check_shape(const hd_launch *launch)
{
    const hd_function *function = launch->function;
    const hd_model *model = function->device->model;
    const uint32_t *required = function->kernel->required_threads;
    for (int axis = 0; axis < 3; axis++) {
        if (!launch->grid[axis] || !launch->block[axis] ||
            (required[0] && launch->block[axis] != HD_MAX(required[axis], 1)))
            return CUDA_ERROR_INVALID_VALUE;
        HD_TRY(within(launch, "a side of the grid", launch->grid[axis], model->max_grid[axis]));
        HD_TRY(within(launch, "a side of the block", launch->block[axis], model->max_block[axis]));
    }
    if (model->max_blocks)
        HD_TRY(within(launch, "the number of blocks", volume(launch->grid), model->max_blocks));
    HD_TRY(within(launch, "the block's size", volume(launch->block),
                  hd_function_thread_bound(function)));
    HD_TRY(within(launch, "its static shared memory", function->kernel->shared_bytes,
                  model->shared_per_block));
    return within(launch, "its dynamic shared memory", launch->dynamic_shared_bytes,
                  hd_function_dynamic_shared_limit(function));
}

static CUresult check_residency(hd_launch *launch)
{
    hd_function *function = launch->function;
    uint32_t threads = (uint32_t)volume(launch->block);
    bool cooperative = launch->flags & HEDDLE_LAUNCH_COOPERATIVE;
    HD_TRY(hd_function_prepare(function));
    uint32_t per_sm = hd_function_capacity(function, threads, launch->dynamic_shared_bytes);
    if (!per_sm)
        return refuse(launch, CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES, "the number of blocks on an SM",
                      1, 0);
    launch->resident_blocks = per_sm * function->device->info.sm_count;
    if (cooperative && volume(launch->grid) > launch->resident_blocks)
        return refuse(launch, CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE, "the number of blocks",
                      volume(launch->grid), launch->resident_blocks);
    return CUDA_SUCCESS;
}

CUresult hd_launch_check(hd_launch *launch)
{
    HD_TRY(check_shape(launch));
    hd_object *module = &launch->function->module->object;
    hd_object_retain(module);
    CUresult status = check_residency(launch);
    if (!status && module->references == 1) /* unloaded while the lock was dropped */
        status = CUDA_ERROR_INVALID_HANDLE;
    hd_object_release(module);
    return status;
}

static CUresult pack_from_extra(size_t needed, void **extra, void *buffer)
{
    const void *source = NULL;
    const size_t *size = NULL;
    for (; extra[0] != CU_LAUNCH_PARAM_END; extra += 2) {
        if (extra[0] == CU_LAUNCH_PARAM_BUFFER_POINTER)
            source = extra[1];
        else if (extra[0] == CU_LAUNCH_PARAM_BUFFER_SIZE)
            size = extra[1];
        else
            return CUDA_ERROR_INVALID_VALUE;
    }
    if (!needed)
        return CUDA_SUCCESS;
    if (!source || !size || *size < needed || *size > HD_MAX_PARAMETER_BYTES)
        return CUDA_ERROR_INVALID_VALUE;
    memcpy(buffer, source, needed);
    return CUDA_SUCCESS;
}

CUresult hd_launch_pack(hd_launch *launch, void **arguments, void **extra, void *buffer)
{
    const hd_ptx_kernel *kernel = launch->function->kernel;
    launch->parameters = buffer;
    HD_TRY(within(launch, "the size of its parameters", kernel->parameter_bytes,
                  HD_MAX_PARAMETER_BYTES));
    if (extra && !arguments)
        return pack_from_extra(kernel->parameter_bytes, extra, buffer);
    if ((extra && extra[0] != CU_LAUNCH_PARAM_END) || (!arguments && kernel->parameter_count))
        return CUDA_ERROR_INVALID_VALUE;
    memset(buffer, 0, kernel->parameter_bytes);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        if (!arguments[i])
            return CUDA_ERROR_INVALID_VALUE;
        memcpy((char *)buffer + kernel->parameters[i].offset, arguments[i],
               kernel->parameters[i].size);
    }
    return CUDA_SUCCESS;
}

static uint64_t workers_for(const hd_command *command)
{
    return HD_MIN(volume(command->work.launch.grid), HD_MAX_WORKERS);
}

bool hd_launches_leave_a_core(void)
{
    return wanted_workers < hd_settings_get()->threads;
}

static void want_workers(uint64_t count)
{
    atomic_store_explicit(&wanted_workers, count, memory_order_relaxed);
}

void hd_launch_admit(hd_command *command)
{
    const hd_launch *work = &command->work.launch;
    hd_context *context = command->context;
    command->launch = (heddle_launch){.size = sizeof command->launch,
                                      .host = &hd_host,
                                      .device = &context->device->info,
                                      .context = context,
                                      .module = work->function->module,
                                      .kernel_name = work->function->kernel->name,
                                      .id = command->id,
                                      .stream = hd_command_stream_id(command),
                                      .grid = {work->grid[0], work->grid[1], work->grid[2]},
                                      .block = {work->block[0], work->block[1], work->block[2]},
                                      .dynamic_shared_bytes = work->dynamic_shared_bytes,
                                      .stack_bytes = (uint32_t)context->limits[CU_LIMIT_STACK_SIZE],
                                      .resident_blocks = work->resident_blocks,
                                      .flags = work->flags,
                                      .priority = work->has_priority || !command->stream
                                                      ? work->priority
                                                      : command->stream->priority,
                                      .parameters = work->parameters,
                                      .parameter_bytes = work->function->kernel->parameter_bytes,
                                      .cancelled = &context->cancelled,
                                      .owner = command};
    atomic_init(&command->launch_holds, 2);
    hd_reach_begin_use(&command->reach);
    want_workers(wanted_workers + workers_for(command));
    if (hd_settings_get()->timeout_ns)
        hd_watchdog_add(command);
}

void hd_launch_retire(hd_command *command)
{
    hd_reach_end_use(&command->reach);
    want_workers(wanted_workers - workers_for(command));
    hd_list_remove(&command->running_link);
}

void hd_launch_complete(const heddle_launch *launch)
{
    hd_command *command = launch->owner;
    if (--command->launch_holds == 0)
        hd_command_finish(command);
}

void hd_launch_start(hd_command *command)
{
    const hd_function *function = command->work.launch.function;
    heddle_status status =
        function->module->driver->launch(function->backend_kernel, &command->launch);
    atomic_store_explicit(&command->watch.accepted, true, memory_order_release);
    if (status) {
        char message[512];
        snprintf(message, sizeof message, "the back end could not start %.400s (error %d)",
                 function->kernel->name, status);
        hd_context_fail(command->context, (CUresult)status, message);
        command->launch_holds--;
    }
    hd_launch_complete(&command->launch);
}
