#include "drivers/cpu/kernel.h"

#include "drivers/cpu/notes.h"
#include "interp/interp.h"
#include "ir/passes.h"
#include "util/map.h"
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
}

void hd_cpu_kernel_drop_program(hd_cpu_kernel *kernel)
{
    kernel->program = NULL;
    hd_arena_free(&kernel->ir_arena);
}

/* Sets `program`. For the compiler, it also gives the program's text, and that text's digest. */
static heddle_status lower(hd_cpu_kernel *kernel, hd_packed_text *ir, hd_digest *digest,
                           hd_text *log)
{
    heddle_status status =
        hd_ptx_lower(kernel->module, kernel->source, 0, &kernel->ir_arena, &kernel->program, log);
    if (status || !compiles())
        return status;
    if (!hd_arena_try(&kernel->ir_arena, survey, kernel))
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_text text = {0};
    hd_ir_print(kernel->program, &text);
    if (text.failed || !hd_text_pack(&text, ir))
        status = CUDA_ERROR_OUT_OF_MEMORY;
    else
        *digest = hd_digest_of(text.data, text.length, (hd_digest){0});
    hd_text_free(&text);
    return status;
}

/* Many rows name each file. */
static hd_ir_location *copy_locations(const hd_ir_program *program, hd_arena *arena)
{
    hd_map copies = {0};
    hd_ir_location *rows = HD_NEW_ARRAY(arena, hd_ir_location, program->locations.count);
    for (uint32_t i = 0; rows && i < program->locations.count; i++) {
        rows[i] = program->locations.items[i];
        const char *file = rows[i].file;
        if (!file || (rows[i].file = hd_map_get(&copies, (uintptr_t)file)))
            continue;
        char *copy = hd_arena_strdup(arena, file);
        rows[i].file = copy;
        if (!copy || !hd_map_put(&copies, (uintptr_t)file, copy))
            rows = NULL;
    }
    hd_map_free(&copies);
    return rows;
}

static heddle_status keep_outline(hd_cpu_kernel *kernel, const hd_ir_program *outline,
                                  const heddle_host *core, heddle_module *owner, hd_text *log)
{
    kernel->shared_bytes = outline->shared_bytes;
    kernel->local_bytes = outline->local_bytes;
    kernel->open_stack = outline->open_stack;
    if (!(kernel->locations = copy_locations(outline, &kernel->arena)) ||
        !(kernel->symbols = HD_NEW_ARRAY(&kernel->arena, uint64_t, outline->symbols.count)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    heddle_status status = CUDA_SUCCESS;
    for (uint32_t i = 0; i < outline->symbols.count && !status; i++) {
        const char *name = outline->symbols.items[i].name;
        status = core->symbol_address(owner, name, &kernel->symbols[i]);
        if (status)
            hd_text_printf(log, "%s uses %s, which has no address\n", kernel->source->name, name);
    }
    return status;
}

heddle_status hd_cpu_kernel_describe(hd_cpu_kernel *kernel, const heddle_host *core,
                                     heddle_module *owner, hd_text *log)
{
    if (compiles() && !hd_ptx_fingerprint(kernel->module, kernel->source, &kernel->fingerprint))
        return CUDA_ERROR_OUT_OF_MEMORY;
    hd_arena scratch = {0};
    hd_kernel_notes notes = {0};
    heddle_status status = CUDA_SUCCESS;
    if (!compiles() || !hd_notes_find(kernel->fingerprint, &scratch, &notes)) {
        status = lower(kernel, &kernel->ir, &notes.ir, log);
        notes.outline = kernel->program;
    }
    kernel->ir_digest = notes.ir;
    if (!status)
        status = keep_outline(kernel, notes.outline, core, owner, log);
    hd_arena_free(&scratch);
    return status;
}

static heddle_status lower_described(hd_cpu_kernel *kernel)
{
    hd_text log = {0};
    hd_packed_text ir = {0};
    hd_digest digest = {0};
    heddle_status status = lower(kernel, &ir, &digest, &log);
    /* Launches would otherwise give this code another program's symbols. */
    if (!status && memcmp(&digest, &kernel->ir_digest, sizeof digest) != 0) {
        hd_text_printf(&log, "it does not match its entry in %s; delete that folder",
                       hd_settings_get()->cache_dir);
        status = CUDA_ERROR_UNKNOWN;
    }
    if (status) {
        hd_log(HD_LOG_ERROR, "kernel %s cannot run: %s", kernel->source->name,
               hd_text_string(&log));
        hd_cpu_kernel_drop_program(kernel);
    }
    hd_text_free(&log);
    if (status || kernel->ir.bytes) /* other variants may be using that */
        hd_packed_text_free(&ir);
    else
        kernel->ir = ir;
    return status;
}

heddle_status hd_cpu_kernel_lower(hd_cpu_kernel *kernel)
{
    return kernel->ir.bytes || !compiles() ? CUDA_SUCCESS : lower_described(kernel);
}

heddle_status hd_cpu_kernel_interpret(hd_cpu_kernel *kernel)
{
    if (kernel->interpreted)
        return CUDA_SUCCESS;
    const heddle_status status = kernel->program ? CUDA_SUCCESS : lower_described(kernel);
    if (status)
        return status;
    kernel->interpreted = hd_interp_prepare(kernel->program);
    hd_cpu_kernel_drop_program(kernel); /* changed, even by a failure */
    return kernel->interpreted ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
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
