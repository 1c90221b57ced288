/* A kernel in a module: readying it, and its attributes. */
#include "core/module.h"

#include "core/occupancy.h"
#include "util/log.h"

enum { LOG_BYTES = 2048, NATIVE_REGISTERS = 32 };

hd_function hd_function_describe(const hd_program *program, const hd_ptx_kernel *kernel,
                                 const hd_device *device)
{
    return (hd_function){.program = program,
                         .device = device,
                         .kernel = kernel,
                         .max_dynamic_shared = -1,
                         .carveout = -1};
}

CUresult hd_function_prepare(hd_function *function)
{
    if (HD_LIKELY(function->prepared))
        return CUDA_SUCCESS;
    hd_module *module = function->module;
    char log[LOG_BYTES] = "";
    uint32_t depth = hd_lock_suspend();
    pthread_mutex_lock(&module->prepare_lock);
    CUresult status = function->refusal;
    if (!status && !function->prepared) {
        status =
            (CUresult)module->driver->get_kernel(module->backend_module, function->kernel->name,
                                                 &function->backend_kernel, log, sizeof log);
        if (status)
            hd_log(HD_LOG_ERROR, "kernel %s cannot run: %.*s", function->kernel->name,
                   LOG_BYTES - 1, log);
        if (status != CUDA_ERROR_OUT_OF_MEMORY)
            function->refusal = status;
        function->prepared = !status;
    }
    pthread_mutex_unlock(&module->prepare_lock);
    hd_lock_resume(depth);
    return status;
}

/* From .reqntid or .maxntid; 0 if there is neither. */
static uint32_t declared_bound(const hd_function *function)
{
    const hd_ptx_kernel *kernel = function->kernel;
    const uint32_t *sides =
        kernel->required_threads[0] ? kernel->required_threads : kernel->max_threads;
    uint64_t threads = sides[0];
    for (int axis = 1; axis < 3; axis++)
        threads = HD_MIN(threads * HD_MAX(sides[axis], 1), function->device->model->max_threads);
    return (uint32_t)threads;
}

uint32_t hd_function_thread_bound(const hd_function *function)
{
    uint32_t bound = declared_bound(function);
    return bound ? bound : function->device->model->default_bound;
}

CUresult hd_function_count_registers(hd_function *function)
{
    if (function->registers)
        return CUDA_SUCCESS;
    const hd_ptx_kernel *kernel = function->kernel;
    const hd_model *model = function->device->model;
    uint32_t estimate = NATIVE_REGISTERS;
    if (function->program->ptx && !model->registers_follow_bound) {
        hd_text log = {0};
        uint32_t depth = hd_lock_suspend();
        CUresult status =
            (CUresult)hd_ptx_estimate_registers(function->program->ptx, kernel, &estimate, &log);
        hd_lock_resume(depth);
        if (status)
            hd_log(HD_LOG_ERROR, "kernel %s cannot run: %s", kernel->name, hd_text_string(&log));
        hd_text_free(&log);
        HD_TRY(status);
    }
    function->registers = hd_register_count(
        model, estimate, declared_bound(function), kernel->min_blocks_per_sm,
        kernel->max_registers ? kernel->max_registers : function->program->max_registers);
    return CUDA_SUCCESS;
}

uint32_t hd_function_dynamic_shared_limit(const hd_function *function)
{
    if (function->max_dynamic_shared >= 0)
        return (uint32_t)function->max_dynamic_shared;
    if (function->defaults)
        return hd_function_dynamic_shared_limit(function->defaults);
    uint32_t limit = function->device->model->shared_per_block;
    return limit - HD_MIN(function->kernel->shared_bytes, limit);
}

static int32_t carveout_of(const hd_function *function)
{
    return function->carveout < 0 && function->defaults ? function->defaults->carveout
                                                        : function->carveout;
}

uint32_t hd_function_occupancy(const hd_function *function, uint32_t threads,
                               uint64_t dynamic_shared_bytes)
{
    if (dynamic_shared_bytes > hd_function_dynamic_shared_limit(function))
        return 0;
    hd_block_needs needs = {.threads = threads,
                            .registers = function->registers,
                            .shared_bytes = function->kernel->shared_bytes + dynamic_shared_bytes,
                            .carveout = carveout_of(function)};
    return hd_occupancy_of(function->device->model, &needs).blocks;
}

static uint32_t largest_block(const hd_function *function)
{
    hd_block_needs needs = {hd_function_thread_bound(function), function->registers, 0, -1};
    while (needs.threads > HD_WARP_SIZE && !hd_occupancy_of(function->device->model, &needs).blocks)
        needs.threads = (uint32_t)hd_round_up(needs.threads - HD_WARP_SIZE, HD_WARP_SIZE);
    return needs.threads;
}

CUresult hd_function_attribute(hd_function *function, CUfunction_attribute attribute, int *value)
{
    const hd_ptx_kernel *kernel = function->kernel;
    uint32_t architecture = function->device->model->architecture;
    if ((unsigned)attribute >= CU_FUNC_ATTRIBUTE_MAX)
        return CUDA_ERROR_INVALID_VALUE;
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK:
        HD_TRY(hd_function_count_registers(function));
        *value = (int)largest_block(function);
        break;
    case CU_FUNC_ATTRIBUTE_NUM_REGS:
        HD_TRY(hd_function_count_registers(function));
        *value = (int)function->registers;
        break;
    case CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES: *value = (int)kernel->shared_bytes; break;
    case CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES: *value = (int)function->program->constant_bytes; break;
    case CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES: *value = (int)kernel->local_bytes; break;
    case CU_FUNC_ATTRIBUTE_PTX_VERSION:
        *value = (int)(function->program->ptx ? function->program->contents->target : architecture);
        break;
    case CU_FUNC_ATTRIBUTE_BINARY_VERSION: *value = (int)architecture; break;
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        *value = (int)hd_function_dynamic_shared_limit(function);
        break;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT: *value = carveout_of(function); break;
    default: *value = 0; break; /* the cache mode, and those of clusters, which no model has */
    }
    return CUDA_SUCCESS;
}

CUresult hd_function_set_attribute(hd_function *function, CUfunction_attribute attribute, int value)
{
    switch (attribute) {
    case CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES:
        if (value < 0 || (uint64_t)value + function->kernel->shared_bytes >
                             function->device->model->shared_per_block_opt_in)
            return CUDA_ERROR_INVALID_VALUE;
        function->max_dynamic_shared = value;
        return CUDA_SUCCESS;
    case CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT:
        if (value < CU_SHAREDMEM_CARVEOUT_DEFAULT || value > CU_SHAREDMEM_CARVEOUT_MAX_SHARED)
            return CUDA_ERROR_INVALID_VALUE;
        function->carveout = value;
        return CUDA_SUCCESS;
    default: return CUDA_ERROR_INVALID_VALUE;
    }
}
