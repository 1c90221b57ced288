/* Finding what a module needs and does not define. */
#include "ptx/module.h"

#include <cuda.h>

/* A variable whose initial value holds some symbol's address. */
typedef struct holder {
    struct holder *next;
    hd_ptx_symbol *variable;
} holder;

static void note_if_missing(hd_arena *scratch, hd_ptx_symbols *found, hd_ptx_symbol *symbol)
{
    if (symbol->defined || symbol->missing ||
        (symbol->kind == HD_PTX_FUNCTION && hd_ptx_is_provided(symbol->name)))
        return;
    symbol->missing = symbol;
    HD_PUSH(scratch, *found, symbol);
}

/* Maps each symbol to the list of its holders. */
static hd_map find_holders(const hd_ptx_module *module, hd_arena *scratch)
{
    hd_map holders = {.arena = scratch};
    for (uint32_t i = 0; i < module->variables.count; i++) {
        hd_ptx_symbol *variable = module->variables.items[i];
        const hd_ptx_initializer *initializer = variable->initializer;
        for (uint32_t j = 0; initializer && j < initializer->targets.count; j++) {
            uintptr_t target = (uintptr_t)initializer->targets.items[j];
            holder *entry = HD_NEW(scratch, holder);
            *entry = (holder){hd_map_get(&holders, target), variable};
            hd_map_put(&holders, target, entry);
        }
    }
    return holders;
}

void hd_ptx_find_missing(hd_ptx_module *module, hd_arena *scratch)
{
    /* Taken from the end, so that kernels come first: a call through a pointer cannot excuse them.
     */
    hd_ptx_symbols pending = {0};
    const hd_ptx_symbol_kind kinds[] = {HD_PTX_FUNCTION, HD_PTX_KERNEL};
    for (size_t k = 0; k < HD_COUNT(kinds); k++)
        for (uint32_t i = 0; i < module->functions.count; i++)
            if (module->functions.items[i]->symbol->kind == kinds[k])
                note_if_missing(scratch, &pending, module->functions.items[i]->symbol);
    if (!pending.count)
        return;
    hd_map holders = find_holders(module, scratch);
    while (pending.count) {
        const hd_ptx_symbol *symbol = pending.items[--pending.count];
        for (holder *entry = hd_map_get(&holders, (uintptr_t)symbol); entry; entry = entry->next) {
            if (!entry->variable->missing) {
                entry->variable->missing = symbol->missing;
                HD_PUSH(scratch, pending, entry->variable);
            }
        }
    }
}

static bool lacks_anything(const hd_ptx_module *module)
{
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (module->functions.items[i]->symbol->missing)
            return true;
    for (uint32_t i = 0; i < module->variables.count; i++)
        if (!module->variables.items[i]->defined)
            return true;
    return false;
}

static heddle_status check_variables(const hd_ptx_contents *contents, hd_text *log)
{
    for (uint32_t i = 0; i < contents->variable_count; i++) {
        const hd_ptx_variable *variable = &contents->variables[i];
        if (variable->missing && !hd_ptx_is_of_device_runtime(variable->missing)) {
            hd_text_printf(log, "error: %.200s leads to %.200s, which is not defined\n",
                           variable->name, variable->missing);
            return CUDA_ERROR_INVALID_PTX;
        }
    }
    return CUDA_SUCCESS;
}

static heddle_status check_kernel(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                                  hd_text *log)
{
    hd_arena arena = {0};
    hd_ir_program *program;
    hd_text message = {0};
    heddle_status status =
        hd_ptx_lower(module, kernel, HD_PTX_TELL_UNDEFINED, &arena, &program, &message);
    if (status == CUDA_ERROR_NOT_FOUND)
        hd_text_puts(log, hd_text_string(&message));
    hd_text_free(&message);
    hd_arena_free(&arena);
    return status == CUDA_ERROR_NOT_FOUND       ? CUDA_ERROR_INVALID_PTX
           : status == CUDA_ERROR_OUT_OF_MEMORY ? status
                                                : CUDA_SUCCESS;
}

heddle_status hd_ptx_check_resolved(const char *text, size_t length, hd_text *log)
{
    hd_ptx_module *module;
    heddle_status status = hd_ptx_parse(text, length, &module, log);
    if (!status && lacks_anything(module)) {
        const hd_ptx_contents *contents = &module->contents;
        status = check_variables(contents, log);
        for (uint32_t i = 0; !status && i < contents->kernel_count; i++)
            status = check_kernel(module, &contents->kernels[i], log);
    }
    hd_ptx_free(module);
    return status;
}
