#include "core/program/module.h"

#include "core/base/backend.h"
#include "core/memory/texture.h"
#include "core/program/native.h"
#include "core/program/variable.h"
#include "simt/clock.h"
#include "simt/signals.h"
#include "util/alloc.h"
#include "util/log.h"

#include <stdio.h>
#include <string.h>

enum { LOG_BYTES = 2048 };

static bool is_reference(const hd_ptx_variable *variable)
{
    return variable->storage >= HD_PTX_TEXTURE;
}

/* Whether its storage is the group's. */
static bool is_shared(const hd_symbol *symbol)
{
    return !symbol->storage->object.context;
}

static void destroy_function(hd_object *object)
{
    hd_function *function = (hd_function *)object;
    free(function->legacy);
    free(function);
}

static void release_symbol(hd_symbol *symbol)
{
    if (symbol->function)
        hd_object_close(&symbol->function->object);
    if (symbol->storage) {
        if (!is_shared(symbol))
            hd_memory_free(symbol->storage);
        hd_object_release(&symbol->storage->object);
    }
    if (symbol->reference)
        hd_texture_reference_free(symbol->reference);
}

/* The back end may wait for a compiler here, so this runs without the lock. */
static void unload(hd_deferred *call)
{
    hd_module *module = HD_CONTAINER(call, hd_module, unloading);
    hd_assert_unlocked();
    if (module->backend_loaded)
        module->driver->unload_module(module->backend_module);
    hd_lock();
    for (uint32_t i = 0; i < module->symbol_count; i++)
        release_symbol(&module->symbols[i]);
    hd_object_release(module->group ? module->group->owner : NULL);
    hd_object_release((hd_object *)module->base);
    hd_object_release(&module->program->object);
    hd_object_release(&module->object.context->object);
    hd_unlock();
    hd_map_free(&module->symbols_by_name);
    free(module->symbols);
    free(module);
}

static void closed(hd_object *object)
{
    hd_module *module = (hd_module *)object;
    if (module->group && hd_map_get(&module->group->modules, object->context->id) == module)
        hd_map_remove(&module->group->modules, object->context->id);
}

static void destroy(hd_object *object)
{
    hd_object_retain(&object->context->object);
    hd_after_unlock(&((hd_module *)object)->unloading, unload);
}

const hd_object_type hd_module_type = {.close = closed, .destroy = destroy};
const hd_object_type hd_function_type = {.destroy = destroy_function};

hd_allocation *hd_module_group_managed(const hd_module_group *group, const char *name)
{
    return hd_map_get_text(&group->managed, name, strlen(name));
}

static CUresult place(hd_module *module, hd_symbol *symbol)
{
    const hd_ptx_variable *variable = symbol->variable;
    hd_context *context = module->object.context;
    if (module->group && (symbol->storage = hd_module_group_managed(module->group, variable->name)))
        hd_object_retain(&symbol->storage->object);
    else
        HD_TRY(hd_variable_place(context, variable, NULL, &symbol->storage));
    symbol->address = hd_address(symbol->storage->address);
    if (is_reference(variable)) {
        hd_texture_kind kind = HD_KIND_TEXTURE + (variable->storage - HD_PTX_TEXTURE);
        HD_TRY(hd_texture_reference_new(context, kind, variable->sampler, &symbol->reference));
    }
    return CUDA_SUCCESS;
}

/* Unless `writes`, it only makes sure that a later call neither fails nor unlocks. */
static CUresult relocate(hd_module *module, const hd_symbol *symbol, bool writes)
{
    for (uint32_t i = 0; i < symbol->variable->relocation_count; i++) {
        const hd_ptx_relocation *site = &symbol->variable->relocations[i];
        uint64_t address;
        HD_TRY((CUresult)hd_module_symbol_address(module, site->symbol, &address));
        if (site->first_byte + site->byte_count > (int)sizeof address ||
            site->offset + site->byte_count > symbol->variable->size)
            return CUDA_ERROR_INVALID_PTX;
        if (!writes)
            continue;
        address += (uint64_t)site->addend;
        memcpy(symbol->storage->address + site->offset, (char *)&address + site->first_byte,
               site->byte_count);
    }
    return CUDA_SUCCESS;
}

static bool define(hd_module *module, const char *name, hd_symbol definition)
{
    hd_symbol *symbol = &module->symbols[module->symbol_count++];
    *symbol = definition;
    /* A device function's handle only has to be unlike every other address. */
    if (!symbol->variable && !symbol->kernel)
        symbol->address = hd_address(symbol);
    return hd_map_put_text(&module->symbols_by_name, name, strlen(name), symbol);
}

static CUresult define_symbols(hd_module *module)
{
    const hd_ptx_contents *contents = module->program->contents;
    bool fits = (module->symbols = hd_calloc((size_t)contents->variable_count +
                                                 contents->function_count + contents->kernel_count,
                                             sizeof(hd_symbol))) != NULL;
    for (uint32_t i = 0; fits && i < contents->variable_count; i++)
        fits = define(module, contents->variables[i].name,
                      (hd_symbol){.variable = &contents->variables[i]});
    for (uint32_t i = 0; fits && i < contents->function_count; i++)
        fits = define(module, contents->functions[i], (hd_symbol){0});
    for (uint32_t i = 0; fits && i < contents->kernel_count; i++)
        fits =
            define(module, contents->kernels[i].name, (hd_symbol){.kernel = &contents->kernels[i]});
    return fits ? CUDA_SUCCESS : CUDA_ERROR_OUT_OF_MEMORY;
}

static CUresult initialize_own_variables(hd_module *module)
{
    for (uint32_t i = 0; i < module->program->contents->variable_count; i++) {
        const hd_symbol *symbol = &module->symbols[i];
        if (is_shared(symbol))
            continue;
        hd_variable_initialize(symbol->storage, symbol->variable);
        if (symbol->reference)
            memcpy(symbol->storage->address, &symbol->reference,
                   HD_MIN(symbol->variable->size, sizeof symbol->reference));
        HD_TRY(relocate(module, symbol, true));
    }
    return CUDA_SUCCESS;
}

/* No other thread can find the module yet, so only storage and handles need the lock. */
static CUresult set_up_symbols(hd_module *module)
{
    uint32_t count = module->program->contents->variable_count, depth = hd_lock_suspend();
    CUresult status = define_symbols(module);
    hd_lock_resume(depth);
    if (status || module->base)
        return status;
    for (uint32_t i = 0; i < count; i++) {
        if (!module->object.context->active)
            return CUDA_ERROR_CONTEXT_IS_DESTROYED;
        HD_TRY(place(module, &module->symbols[i]));
        hd_lock_give_way();
    }
    depth = hd_lock_suspend();
    hd_signals_begin_writing();
    status = initialize_own_variables(module);
    hd_signals_end_writing();
    hd_lock_resume(depth);
    for (uint32_t i = 0; i < count && !status; i++)
        if (is_shared(&module->symbols[i]))
            status = relocate(module, &module->symbols[i], false);
    return status;
}

static CUresult hand_to_backend(hd_module *module)
{
    const hd_program *program = module->program;
    hd_context *context = module->object.context;
    module->driver = program->native ? hd_native_driver() : hd_backend;
    module->info = (heddle_module_info){.size = sizeof module->info,
                                        .device = &context->device->info,
                                        .context = context,
                                        .module = module,
                                        .ptx = program->contents->text,
                                        .ptx_length = program->contents->length,
                                        .parsed = program->native ? (const void *)program->native
                                                                  : program->ptx};
    uint32_t depth = hd_lock_suspend();
    CUresult status = (CUresult)module->driver->load_module(&module->info, &module->backend_module);
    hd_lock_resume(depth);
    module->backend_loaded = !status;
    return status;
}

static CUresult load(hd_context *context, hd_program *program, hd_module_group *group,
                     hd_module *base, hd_module **loaded)
{
    hd_assert_locked();
    hd_module *module = hd_malloc(sizeof *module);
    if (!module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *module = (hd_module){.program = program,
                          .group = group,
                          .base = hd_retained(base),
                          .prepare_lock = PTHREAD_MUTEX_INITIALIZER};
    hd_object_init(&module->object, &hd_module_type, context);
    hd_object_retain(&program->object);
    hd_object_retain(group ? group->owner : NULL);
    CUresult status = set_up_symbols(module);
    if (status || (status = hand_to_backend(module))) {
        hd_object_release(&module->object);
        return status;
    }
    HD_TRY(hd_object_open(&module->object));
    *loaded = module;
    return CUDA_SUCCESS;
}

CUresult hd_module_load(hd_context *context, hd_program *program, hd_module_group *group,
                        hd_module **loaded)
{
    return load(context, program, group, NULL, loaded);
}

hd_module *hd_module_of_function(hd_context *context, uint64_t address)
{
    hd_assert_locked();
    HD_FOR_ITEMS (hd_object, link, object, &context->objects) {
        hd_module *module = (hd_module *)object;
        if (object->type != &hd_module_type)
            continue;
        const uint64_t index = (address - hd_address(module->symbols)) / sizeof(hd_symbol);
        if (index < module->symbol_count && module->symbols[index].address == address)
            return module;
    }
    return NULL;
}

CUresult hd_module_extend(hd_module *base, const char *kernels, hd_module **extension)
{
    hd_assert_locked();
    hd_context *context = base->object.context;
    hd_text log = {0};
    hd_object_retain(&base->object);
    hd_program *program;
    CUresult status = hd_program_extend(base->program, kernels, &program, &log);
    if (!status) {
        status = load(context, program, NULL, base, extension);
        hd_object_release(&program->object);
    } else if (log.length) {
        hd_log(HD_LOG_ERROR, "%s", hd_text_string(&log));
    }
    hd_object_release(&base->object);
    hd_text_free(&log);
    return status;
}

CUresult hd_module_join_group(hd_module *module)
{
    hd_assert_locked();
    hd_map *modules = &module->group->modules;
    if (!hd_map_put(modules, module->object.context->id, module))
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (uint32_t i = 0; modules->count == 1 && i < module->program->contents->variable_count; i++)
        if (is_shared(&module->symbols[i]))
            HD_TRY(relocate(module, &module->symbols[i], true));
    return CUDA_SUCCESS;
}

hd_symbol *hd_module_symbol(const hd_module *module, const char *name)
{
    size_t length = strlen(name);
    hd_symbol *symbol = hd_map_get_text(&module->symbols_by_name, name, length);
    if (symbol)
        return symbol;
    /* clang mangles a static variable's name, where nvcc leaves it plain. */
    char mangled[1024];
    length = (size_t)snprintf(mangled, sizeof mangled, "_ZL%zu%s", length, name);
    return length < sizeof mangled ? hd_map_get_text(&module->symbols_by_name, mangled, length)
                                   : NULL;
}

static CUresult complete_kernel(hd_module *module, const hd_ptx_kernel *kernel)
{
    /* Without a handle it is being loaded or is retired, and the caller keeps it alive. */
    uint64_t handle = module->object.handle;
    hd_object *held = handle ? &module->object : NULL;
    hd_object_retain(held);
    CUresult status = hd_program_complete_kernel(module->program, kernel);
    if (!status && handle != module->object.handle && module->object.references == 1)
        status = CUDA_ERROR_INVALID_HANDLE;
    hd_object_release(held);
    return status;
}

CUresult hd_module_function(hd_module *module, const char *name, hd_function **found)
{
    hd_assert_locked();
    hd_symbol *symbol = hd_module_symbol(module, name);
    if (!symbol || !symbol->kernel)
        return CUDA_ERROR_NOT_FOUND;
    if (!symbol->function)
        HD_TRY(complete_kernel(module, symbol->kernel));
    if (!symbol->function) {
        hd_function *function = hd_malloc(sizeof *function);
        if (!function)
            return CUDA_ERROR_OUT_OF_MEMORY;
        *function =
            hd_function_describe(module->program, symbol->kernel, module->object.context->device);
        function->module = module;
        hd_object_init(&function->object, &hd_function_type, NULL);
        HD_TRY(hd_object_open(&function->object));
        symbol->function = function;
    }
    *found = symbol->function;
    return CUDA_SUCCESS;
}

heddle_status hd_module_symbol_address(hd_module *module, const char *name, uint64_t *address)
{
    if (module->base && hd_module_symbol(module->base, name))
        module = module->base;
    const hd_symbol *symbol = hd_module_symbol(module, name);
    if (!symbol)
        return CUDA_ERROR_NOT_FOUND;
    if (!symbol->kernel) {
        *address = symbol->address;
        return CUDA_SUCCESS;
    }
    hd_function *function;
    hd_lock();
    CUresult status = hd_module_function(module, name, &function);
    if (!status)
        *address = function->object.handle;
    hd_unlock();
    return status;
}

static CUresult get_kernel(hd_function *function, char log[LOG_BYTES])
{
    const hd_module *module = function->module;
    const hd_ptx_kernel *kernel = function->kernel;
    if (!kernel->lacks_body)
        return (CUresult)module->driver->get_kernel(
            module->backend_module, kernel->replacement ? kernel->replacement : kernel->name,
            &function->backend_kernel, log, LOG_BYTES);
    hd_text why = {0};
    hd_ptx_explain_missing_body(module->program->ptx, function->device->model->architecture, &why);
    snprintf(log, LOG_BYTES, "%s", hd_text_string(&why));
    hd_text_free(&why);
    return CUDA_ERROR_NO_BINARY_FOR_GPU;
}

CUresult hd_function_prepare(hd_function *function)
{
    hd_assert_locked();
    if (HD_LIKELY(function->prepared))
        return CUDA_SUCCESS;
    hd_module *module = function->module;
    char log[LOG_BYTES] = "";
    uint32_t depth = hd_lock_suspend();
    hd_run_clock *parent = hd_run_clock_switch(NULL);
    pthread_mutex_lock(&module->prepare_lock);
    CUresult status = function->refusal;
    if (!status && !function->prepared) {
        status = get_kernel(function, log);
        if (status)
            hd_log(HD_LOG_ERROR, "kernel %s cannot run: %.*s", function->kernel->name,
                   LOG_BYTES - 1, log);
        if (status != CUDA_ERROR_OUT_OF_MEMORY)
            function->refusal = status;
        function->prepared = !status;
    }
    pthread_mutex_unlock(&module->prepare_lock);
    hd_run_clock_switch(parent);
    hd_lock_resume(depth);
    return status;
}
