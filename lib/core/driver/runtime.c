#include "core/driver/runtime.h"

#include "core/program/library.h"

#include <string.h>

CUresult hd_runtime_current_fault(uint64_t *context_id)
{
    /* Programs ask after every launch, so the usual answer must not take the lock. */
    if (HD_LIKELY(!hd_any_context_has_failed) || !hd_driver_is_running())
        return CUDA_SUCCESS;
    hd_lock();
    hd_context *context = hd_context_if_active(hd_context_stack_top());
    CUresult error = context ? hd_context_error(context) : CUDA_SUCCESS;
    if (error)
        *context_id = context->id;
    hd_unlock();
    return error;
}

bool hd_runtime_current_is_created(void)
{
    hd_lock();
    const hd_context *context = hd_context_if_active(hd_context_stack_top());
    bool created = context && !context->primary;
    hd_unlock();
    return created;
}

bool hd_runtime_has_allocations(void)
{
    hd_lock();
    const bool found = hd_memory_find_overlap(NULL, SIZE_MAX);
    hd_unlock();
    return found;
}

void hd_runtime_unload_module(CUlibrary library)
{
    hd_lock();
    const hd_context *context = hd_context_if_active(hd_context_stack_top());
    hd_library *found = HD_FIND(library, hd_library_type);
    if (context && found)
        hd_library_drop_module(found, context);
    hd_unlock();
}

CUresult hd_runtime_preset_managed(const void *image, const char *const *names,
                                   void *const *addresses, size_t count)
{
    hd_program *program;
    hd_text log = {0};
    hd_ptx_load_options options = {.architecture = HD_SM_ANY_DEVICE, .lazily = true};
    CUresult status = hd_program_from_image(image, SIZE_MAX, &options, &program, &log);
    hd_text_free(&log);
    HD_TRY(status);
    const hd_ptx_contents *contents = program->contents;
    for (uint32_t i = 0; i < contents->variable_count; i++) {
        const hd_ptx_variable *variable = &contents->variables[i];
        if (variable->storage != HD_PTX_MANAGED || !variable->initial_size)
            continue;
        for (size_t j = 0; j < count; j++)
            if (!strcmp(names[j], variable->name))
                memcpy(addresses[j], variable->initial,
                       HD_MIN(variable->initial_size, variable->size));
    }
    hd_object_release(&program->object);
    return CUDA_SUCCESS;
}
