#include "drivers/cpu/kernel.h"

#include "drivers/cpu/notes.h"
#include "ir/passes.h"
#include "util/settings.h"

#include <cuda.h>
#include <string.h>

static bool compiles(void)
{
    return hd_settings_get()->jit != HD_JIT_NEVER;
}

static void survey(void *argument)
{
    hd_cpu_kernel *kernel = argument;
    kernel->instruction_count = 0;
    for (uint32_t i = 0; i < kernel->program->functions.count; i++) {
        hd_ir_function *function = kernel->program->functions.items[i];
        kernel->instruction_count += function->inst_count;
        hd_ir_order_blocks(function);
        HD_IR_FOR_BLOCKS (block, function)
            kernel->has_loop |= block->loop != NULL;
    }
    hd_ir_print(kernel->program, &kernel->ir);
}

static heddle_status lower(hd_cpu_kernel *kernel, hd_digest *digest, hd_text *log)
{
    heddle_status status =
        hd_ptx_lower(kernel->module, kernel->source, 0, &kernel->arena, &kernel->program, log);
    if (status || !compiles())
        return status;
    hd_text_free(&kernel->ir); /* of an attempt that ran out of memory */
    if (!hd_arena_try(&kernel->arena, survey, kernel) || kernel->ir.failed)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *digest = hd_digest_of(kernel->ir.data, kernel->ir.length, (hd_digest){0});
    return CUDA_SUCCESS;
}

heddle_status hd_cpu_kernel_describe(hd_cpu_kernel *kernel, const heddle_host *core,
                                     heddle_module *owner, hd_text *log)
{
    hd_kernel_notes notes = {0};
    heddle_status status = CUDA_SUCCESS;
    if (compiles() && !hd_ptx_fingerprint(kernel->module, kernel->source, &kernel->fingerprint))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (!compiles() || !hd_notes_find(kernel->fingerprint, &kernel->arena, &notes)) {
        if ((status = lower(kernel, &notes.ir, log)))
            return status;
        notes.outline = kernel->program;
        kernel->is_lowered = true;
    }
    const hd_ir_program *outline = notes.outline;
    kernel->ir_digest = notes.ir;
    kernel->locations = outline->locations.items;
    kernel->shared_bytes = outline->shared_bytes;
    kernel->local_bytes = outline->local_bytes;
    kernel->open_stack = outline->open_stack;
    if (!(kernel->symbols = HD_NEW_ARRAY(&kernel->arena, uint64_t, outline->symbols.count)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; i < outline->symbols.count && !status; i++) {
        const char *name = outline->symbols.items[i].name;
        status = core->symbol_address(owner, name, &kernel->symbols[i]);
        if (status)
            hd_text_printf(log, "%s uses %s, which has no address\n", kernel->source->name, name);
    }
    return status;
}

heddle_status hd_cpu_kernel_lower(hd_cpu_kernel *kernel)
{
    if (kernel->is_lowered)
        return CUDA_SUCCESS;
    hd_text log = {0};
    hd_digest digest = {0};
    heddle_status status = lower(kernel, &digest, &log);
    /* Launches would otherwise give this code another program's symbols. */
    if (!status && memcmp(&digest, &kernel->ir_digest, sizeof digest) != 0) {
        hd_text_printf(&log, "it does not match its entry in %s; delete that folder",
                       hd_settings_get()->cache_dir);
        status = CUDA_ERROR_UNKNOWN;
    }
    if (status)
        hd_log(HD_LOG_ERROR, "kernel %s cannot run: %s", kernel->source->name,
               hd_text_string(&log));
    hd_text_free(&log);
    kernel->is_lowered = !status;
    return status;
}

uint32_t hd_cpu_recall_registers(const hd_ptx_module *module, const hd_ptx_kernel *source)
{
    hd_digest fingerprint;
    hd_kernel_notes notes;
    return compiles() && hd_ptx_fingerprint(module, source, &fingerprint) &&
                   hd_notes_find(fingerprint, NULL, &notes)
               ? notes.registers
               : 0;
}
