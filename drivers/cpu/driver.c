/* The `cpu` back end: modules, kernels, and the choice of code for each launch. */
#include "drivers/cpu/eviction.h"
#include "drivers/cpu/kernel.h"
#include "interp/interp.h"
#include "simt/clock.h"
#include "simt/cluster.h"
#include "simt/grid.h"
#include "util/alloc.h"
#include "util/settings.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A kernel is interpreted for about a tenth of the time that compiling it would take. */
enum { PATIENCE_NS = 3000000, PATIENCE_NS_PER_INSTRUCTION = 15000 };
/* Lowering gives each level of recursion at least this much local memory. */
enum { SMALLEST_FRAME = 8 };

typedef struct cpu_module {
    heddle_module *owner;
    const hd_ptx_module *ptx;
    hd_ptx_module *own_ptx; /* where the core's parse could not be used */
    _Atomic(hd_cpu_kernel *) kernels;
} cpu_module;

static const heddle_host *core;

static heddle_status load_module(const heddle_module_info *info, void **result)
{
    cpu_module *module = hd_calloc(1, sizeof *module);
    if (!module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    module->owner = info->module;
    module->ptx = info->parsed;
    if (!module->ptx || hd_ptx_describe(module->ptx)->text != info->ptx) {
        hd_text log = {0};
        heddle_status status = hd_ptx_parse(info->ptx, info->ptx_length, &module->own_ptx, &log);
        if (status)
            hd_log(HD_LOG_ERROR, "%s", hd_text_string(&log));
        hd_text_free(&log);
        if (status) {
            free(module);
            return status;
        }
        module->ptx = module->own_ptx;
    }
    *result = module;
    return CUDA_SUCCESS;
}

static void free_kernel(hd_cpu_kernel *kernel)
{
    for (hd_variant *variant = kernel->variants, *next; variant; variant = next) {
        next = variant->next_of_kernel;
        hd_eviction_remove(variant);
        hd_tiering_forget(variant);
        hd_compiled_free(variant->compiled);
        free(variant);
    }
    if (kernel->interpreted)
        hd_interp_free(kernel->interpreted);
    pthread_mutex_destroy(&kernel->lock);
    hd_cpu_kernel_drop_program(kernel);
    hd_packed_text_free(&kernel->ir);
    hd_arena_free(&kernel->arena);
    free(kernel);
}

static void unload_module(void *argument)
{
    cpu_module *module = argument;
    for (hd_cpu_kernel *kernel = module->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free_kernel(kernel);
    }
    if (module->own_ptx)
        hd_ptx_free(module->own_ptx);
    free(module);
}

static heddle_status get_kernel(void *argument, const char *name, void **result, char *log_text,
                                size_t log_size)
{
    cpu_module *module = argument;
    const hd_ptx_kernel *source = hd_ptx_find_kernel(module->ptx, name);
    if (!source)
        return CUDA_ERROR_NOT_FOUND;
    hd_cpu_kernel *kernel = hd_calloc(1, sizeof *kernel);
    if (!kernel)
        return CUDA_ERROR_OUT_OF_MEMORY;
    pthread_mutex_init(&kernel->lock, NULL);
    kernel->module = module->ptx;
    kernel->source = source;
    hd_text log = {0};
    heddle_status status = hd_cpu_kernel_describe(kernel, core, module->owner, &log);
    snprintf(log_text, log_size, "%s", hd_text_string(&log));
    hd_text_free(&log);
    if (status) {
        free_kernel(kernel);
        return status;
    }
    kernel->next = module->kernels;
    while (!atomic_compare_exchange_weak(&module->kernels, &kernel->next, kernel))
        continue;
    *result = kernel;
    return CUDA_SUCCESS;
}

static hd_variant *find_variant(const hd_cpu_kernel *kernel, const hd_jit_shape *shape)
{
    for (hd_variant *variant = kernel->variants; variant; variant = variant->next_of_kernel)
        if (!memcmp(&variant->job.shape, shape, sizeof *shape))
            return variant;
    return NULL;
}

static heddle_status compile_first(hd_variant *variant, bool required)
{
    hd_text log = {0};
    bool compiled = hd_tiering_compile_now(variant, &log);
    if (!compiled)
        hd_log(required ? HD_LOG_ERROR : HD_LOG_WARNING, "cannot compile %s: %s", variant->name,
               hd_text_string(&log));
    hd_text_free(&log);
    return compiled || !required ? CUDA_SUCCESS : CUDA_ERROR_JIT_COMPILER_NOT_FOUND;
}

/* A block never changes engines, so a grid of a few long blocks is best compiled first. A
 * cooperative grid's blocks all start at once. For a small kernel with a loop, a large count among
 * its arguments is the best sign that there is. */
static bool blocks_live_long(const hd_cpu_kernel *kernel, const heddle_launch *launch)
{
    enum {
        FEW_BLOCKS_PER_WORKER = 8,
        SMALL_KERNEL = 4000,
        LARGE_COUNT = 1 << 18,
        SMALLEST_LIKELY_FLOAT = 1 << 29
    };
    if (launch->flags & HEDDLE_LAUNCH_COOPERATIVE)
        return true;
    /* A cluster's blocks start together, so it counts as one. */
    uint64_t blocks =
        (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2] / hd_cluster_blocks(launch);
    if (!kernel->has_loop || kernel->instruction_count > SMALL_KERNEL ||
        blocks > FEW_BLOCKS_PER_WORKER * hd_settings_get()->threads)
        return false;
    for (uint32_t i = 0; i < kernel->source->parameter_count; i++) {
        const hd_ptx_parameter *parameter = &kernel->source->parameters[i];
        uint64_t value = 0;
        if (parameter->size == 4 || parameter->size == 8)
            memcpy(&value, (const char *)launch->parameters + parameter->offset, parameter->size);
        if (value >= LARGE_COUNT && value < SMALLEST_LIKELY_FLOAT)
            return true;
    }
    return false;
}

static heddle_status choose_first_code(hd_cpu_kernel *kernel, hd_variant *variant,
                                       const heddle_launch *launch)
{
    hd_jit_mode mode = hd_settings_get()->jit;
    variant->job.ir = kernel->ir;
    hd_compiled *cached = mode == HD_JIT_NEVER ? NULL : hd_compiled_find(&variant->job);
    if (cached) {
        hd_tiering_install(variant, cached);
        return CUDA_SUCCESS;
    }
    heddle_status status = hd_cpu_kernel_lower(kernel);
    if (status)
        return status;
    variant->job.ir = kernel->ir;
    variant->patience_ns =
        PATIENCE_NS + (uint64_t)kernel->instruction_count * PATIENCE_NS_PER_INSTRUCTION;
    if (mode == HD_JIT_ALWAYS || (mode == HD_JIT_AUTO && blocks_live_long(kernel, launch)))
        status = compile_first(variant, mode == HD_JIT_ALWAYS);
    if (status || variant->code)
        return status;
    status = hd_cpu_kernel_interpret(kernel);
    variant->code = kernel->interpreted;
    return status;
}

static hd_variant *add_variant(hd_cpu_kernel *kernel, const hd_jit_shape *shape)
{
    hd_variant *variant = hd_calloc(1, sizeof *variant);
    if (!variant)
        return NULL;
    variant->name = kernel->source->name;
    variant->job =
        (hd_jit_job){.source = kernel->fingerprint,
                     .ir_digest = kernel->ir_digest,
                     .shape = *shape,
                     .call_depth = kernel->open_stack ? shape->local_bytes / SMALLEST_FRAME : 0};
    hd_eviction_add(variant);
    variant->next_of_kernel = kernel->variants;
    kernel->variants = variant;
    return variant;
}

/* Finds or adds the variant, and gives it code. On success an evictable one is held. */
static heddle_status ready_variant(hd_cpu_kernel *kernel, const hd_jit_shape *shape,
                                   const heddle_launch *launch, hd_variant **ready)
{
    /* A parent grid is not running while its child is compiled. */
    hd_run_clock *parent = hd_run_clock_switch(NULL);
    pthread_mutex_lock(&kernel->lock);
    hd_variant *variant = find_variant(kernel, shape);
    heddle_status status = CUDA_ERROR_OUT_OF_MEMORY;
    if (variant || (variant = add_variant(kernel, shape))) {
        if (variant->evictable)
            hd_eviction_hold(variant);
        status = variant->code ? CUDA_SUCCESS : choose_first_code(kernel, variant, launch);
        hd_cpu_kernel_drop_program(kernel);
        if (status && variant->evictable)
            hd_eviction_release(variant);
    }
    pthread_mutex_unlock(&kernel->lock);
    hd_run_clock_switch(parent);
    *ready = variant;
    return status;
}

static void end_untimed(void *engine)
{
    hd_variant *variant = engine;
    if (variant->evictable)
        hd_eviction_release(variant);
}

static void end_timed(void *engine)
{
    hd_tiering_end(engine);
    end_untimed(engine);
}

static heddle_status launch_kernel(void *argument, const heddle_launch *launch)
{
    hd_cpu_kernel *kernel = argument;
    uint32_t stack_bytes = kernel->open_stack ? launch->stack_bytes : 0;
    hd_jit_shape shape = {{launch->block[0], launch->block[1], launch->block[2]},
                          (uint32_t)hd_round_up(kernel->local_bytes + stack_bytes, 16),
                          (uint64_t)launch->grid[0] * launch->block[0] > HD_JIT_WIDE_GRID};
    heddle_status status = CUDA_SUCCESS;
    hd_variant *variant = find_variant(kernel, &shape);
    if (HD_UNLIKELY(!variant || variant->evictable || !variant->code) &&
        (status = ready_variant(kernel, &shape, launch, &variant)))
        return status;
    hd_race_note_launch(&variant->race);
    bool timed = !variant->compiled && hd_settings_get()->jit == HD_JIT_AUTO;
    hd_grid_request request = {.launch = launch,
                               .code = &variant->code,
                               .symbols = kernel->symbols,
                               .locations = kernel->locations,
                               .shared_bytes = kernel->shared_bytes + launch->dynamic_shared_bytes,
                               .local_bytes = shape.local_bytes,
                               .engine = variant,
                               .finished = timed ? end_timed : end_untimed};
    if (timed)
        hd_tiering_begin(variant);
    status = hd_grid_submit(&request);
    if (status)
        request.finished(variant);
    return status;
}

const heddle_driver *heddle_driver_entry(const heddle_host *host)
{
    static const heddle_driver driver = {.version = HEDDLE_DRIVER_VERSION,
                                         .size = sizeof driver,
                                         .name = "cpu",
                                         .load_module = load_module,
                                         .unload_module = unload_module,
                                         .get_kernel = get_kernel,
                                         .launch = launch_kernel};
    core = host;
    hd_ptx_recall_registers_from(hd_cpu_recall_registers);
    return &driver;
}
