/* A program in one context: its variables' storage and its functions' handles. */
#include "core/program/module.h"

#include "core/base/backend.h"
#include "core/memory/texture.h"
#include "core/program/library.h"
#include "core/program/native.h"
#include "util/alloc.h"

#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

static bool is_reference(const hd_ptx_variable *variable)
{
    return variable->storage >= HD_PTX_TEXTURE;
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
        if (symbol->storage->object.context) /* otherwise it is the library's */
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
    if (module->backend_loaded)
        module->driver->unload_module(module->backend_module);
    hd_lock();
    for (uint32_t i = 0; i < module->symbol_count; i++)
        release_symbol(&module->symbols[i]);
    hd_object_release((hd_object *)module->library);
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
    if (module->library)
        hd_library_forget_module(module->library, module);
}

static void destroy(hd_object *object)
{
    hd_object_retain(&object->context->object);
    hd_after_unlock(&((hd_module *)object)->unloading, unload);
}

const hd_object_type hd_module_type = {.close = closed, .destroy = destroy};
const hd_object_type hd_function_type = {.destroy = destroy_function};

void hd_variable_initialize(hd_allocation *storage, const hd_ptx_variable *variable)
{
    const hd_heap_block *block = &storage->block;
    /* A large array must not cost memory until it is used. */
    if (!block->segment || block->range ||
        madvise(block->segment->extent->start, block->segment->extent->size, MADV_DONTNEED) != 0)
        memset(storage->address, 0, variable->size);
    if (variable->initial_size)
        memcpy(storage->address, variable->initial, HD_MIN(variable->initial_size, variable->size));
}

CUresult hd_variable_place(hd_context *context, const hd_ptx_variable *variable, void *address,
                           hd_allocation **placed)
{
    bool managed = variable->storage == HD_PTX_MANAGED;
    size_t slack =
        !address && variable->alignment > HD_ALLOCATION_ALIGNMENT ? variable->alignment : 0;
    hd_allocation shape = {.address = address,
                           .size = HD_MAX(variable->size, 1) + slack,
                           .kind = managed ? HEDDLE_MEMORY_MANAGED_VARIABLE
                                   : variable->storage == HD_PTX_CONSTANT ? HEDDLE_MEMORY_CONSTANT
                                                                          : HEDDLE_MEMORY_GLOBAL,
                           .device = context ? context->device : hd_device_at(0),
                           .flags = managed ? CU_MEM_ATTACH_GLOBAL : 0,
                           .name = variable->name,
                           .grant = &hd_borrowed_grant};
    if (variable->size > shape.device->memory_bytes || slack > shape.device->memory_bytes)
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (address && hd_memory_find_overlap(address, shape.size))
        return CUDA_ERROR_HOST_MEMORY_ALREADY_REGISTERED;
    if (!address)
        shape.heap = !context  ? hd_memory_shared_heap()
                     : managed ? &context->memory->managed
                               : &context->memory->device;
    HD_TRY(hd_memory_create(context, &shape, placed));
    hd_allocation *storage = *placed;
    if (slack) {
        storage->address = hd_pointer(hd_round_up(hd_address(storage->address), slack));
        storage->size -= slack;
    }
    hd_object_retain(&storage->object);
    hd_memory_list(storage);
    return CUDA_SUCCESS;
}

static CUresult place(hd_module *module, hd_symbol *symbol)
{
    const hd_ptx_variable *variable = symbol->variable;
    hd_context *context = module->object.context;
    if (module->library &&
        (symbol->storage = hd_library_managed(module->library, variable->name))) {
        hd_object_retain(&symbol->storage->object);
    } else {
        HD_TRY(hd_variable_place(context, variable, NULL, &symbol->storage));
        hd_variable_initialize(symbol->storage, variable);
    }
    symbol->address = hd_address(symbol->storage->address);
    if (is_reference(variable)) {
        hd_texture_kind kind = HD_KIND_TEXTURE + (variable->storage - HD_PTX_TEXTURE);
        HD_TRY(hd_texture_reference_new(context, kind, variable->sampler, &symbol->reference));
        memcpy(symbol->storage->address, &symbol->reference,
               HD_MIN(variable->size, sizeof symbol->reference));
    }
    return CUDA_SUCCESS;
}

static CUresult relocate(hd_module *module, const hd_symbol *symbol)
{
    for (uint32_t i = 0; i < symbol->variable->relocation_count; i++) {
        const hd_ptx_relocation *site = &symbol->variable->relocations[i];
        uint64_t address;
        HD_TRY((CUresult)hd_module_symbol_address(module, site->symbol, &address));
        if (site->first_byte + site->byte_count > (int)sizeof address ||
            site->offset + site->byte_count > symbol->variable->size)
            return CUDA_ERROR_INVALID_PTX;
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
    if (!fits)
        return CUDA_ERROR_OUT_OF_MEMORY;

    for (uint32_t i = 0; i < contents->variable_count; i++)
        HD_TRY(place(module, &module->symbols[i]));
    /* What a library's contexts share gets its addresses from the first of them. */
    for (uint32_t i = 0; i < contents->variable_count; i++) {
        const hd_symbol *symbol = &module->symbols[i];
        if (symbol->storage && (symbol->storage->object.context || !module->library->modules.count))
            HD_TRY(relocate(module, symbol));
    }
    return CUDA_SUCCESS;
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

CUresult hd_module_load(hd_context *context, hd_program *program, hd_library *library,
                        hd_module **loaded)
{
    hd_module *module = hd_malloc(sizeof *module);
    if (!module)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *module = (hd_module){
        .program = program, .library = library, .prepare_lock = PTHREAD_MUTEX_INITIALIZER};
    hd_object_init(&module->object, &hd_module_type, context);
    hd_object_retain(&program->object);
    hd_object_retain((hd_object *)library);
    CUresult status = define_symbols(module);
    if (status || (status = hand_to_backend(module))) {
        hd_object_release(&module->object);
        return status;
    }
    HD_TRY(hd_object_open(&module->object));
    *loaded = module;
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

CUresult hd_module_function(hd_module *module, const char *name, hd_function **found)
{
    hd_symbol *symbol = hd_module_symbol(module, name);
    if (!symbol || !symbol->kernel)
        return CUDA_ERROR_NOT_FOUND;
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

CUresult hd_function_find(hd_context *context, const void *handle, hd_function **function)
{
    hd_kernel *kernel = HD_FIND(handle, hd_kernel_type);
    if (kernel)
        return hd_kernel_function(kernel, context, function);
    /* The handle outlives cuModuleUnload for queued kernels that launch it. */
    *function = HD_FIND(handle, hd_function_type);
    const hd_object *module = *function ? &(*function)->module->object : NULL;
    return module && module->handle && (!context || module->context == context)
               ? CUDA_SUCCESS
               : CUDA_ERROR_INVALID_HANDLE;
}
