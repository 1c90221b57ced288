#include "cudart/registry.h"

#include "core/driver/runtime.h"
#include "cudart/records.h"
#include "image/fatbin.h"
#include "util/alloc.h"
#include "util/cancellation.h"
#include "util/list.h"
#include "util/log.h"
#include "util/map.h"

#include <stdlib.h>
#include <string.h>

typedef enum symbol_kind {
    SYMBOL_KERNEL,
    SYMBOL_VARIABLE,
    SYMBOL_MANAGED_SLOT /* nvcc reaches a managed variable through a pointer that we fill in */
} symbol_kind;

typedef struct symbol {
    struct symbol *next; /* in its image */
    struct symbol *next_in_bucket;
    struct image *image;
    const void *host; /* the address by which the program names it */
    const char *name;
    union {
        CUkernel kernel; /* once it has been used */
        void **slot;
    };
    symbol_kind kind;
    bool explained;  /* that its image lacks it */
    bool is_invalid; /* a kernel whose error has been logged */
} symbol;

typedef struct image {
    const void *wrapper; /* first, because programs read it through the handle */
    CUlibrary library;   /* null until it is loaded */
    CUresult refusal;    /* a failure to load that trying again would repeat */
    bool preset;         /* its managed variables on the host have their initial values */
    bool loading;
    uint32_t users; /* threads that will go on with it once they have the lock again */
    symbol *symbols;
    hd_list link;
} image;

_Static_assert(sizeof(symbol) <= HD_RT_RECORD_BYTES && sizeof(image) <= HD_RT_RECORD_BYTES,
               "a record holds either");

/* The lock guards all of these, and every image and symbol. Start the driver before taking it:
 * that may need the dynamic loader's lock, which a registering constructor holds. Every launch
 * takes it, so it is dropped while the driver parses. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t image_changed = PTHREAD_COND_INITIALIZER;
static hd_list images = {&images, &images};
static hd_map symbols_by_kernel;
static bool registration_lost; /* memory ran out, where there was no way to report it */

static uint64_t key_of(const void *address)
{
    return (uint64_t)(uintptr_t)address;
}

/* The image and its symbols stay registered between these two. */
static void unlock_keeping(image *owner)
{
    owner->users++;
    pthread_mutex_unlock(&lock);
}

static void lock_again(image *owner)
{
    pthread_mutex_lock(&lock);
    owner->users--;
    pthread_cond_broadcast(&image_changed);
}

static void wait_for_change(void)
{
    HD_HOLD_CANCELLATION();
    pthread_cond_wait(&image_changed, &lock);
}

/* Symbols by their host addresses. Several images may register one address, and the latest counts
 * until it is unregistered, so each bucket is a chain with the latest first. */
static symbol **bucket_of(const void *host)
{
    /* A prime spreads any regular spacing, and keeps neighbours in the same few pages. */
    enum { BUCKETS = 32749 };
    static symbol *buckets[BUCKETS];
    return &buckets[key_of(host) / 4 % BUCKETS];
}

static symbol *find_symbol(const void *host)
{
    symbol *entry = *bucket_of(host);
    while (entry && entry->host != host)
        entry = entry->next_in_bucket;
    return entry;
}

static void publish(symbol *entry)
{
    entry->next_in_bucket = *bucket_of(entry->host);
    *bucket_of(entry->host) = entry;
}

static void withdraw(const symbol *entry)
{
    if (!entry->host)
        return;
    symbol **link = bucket_of(entry->host);
    while (*link != entry)
        link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    if (entry->kind == SYMBOL_KERNEL && entry->kernel)
        hd_map_remove(&symbols_by_kernel, key_of(entry->kernel));
}

static void add_symbol(void **handle, symbol shape)
{
    image *owner = (image *)handle;
    pthread_mutex_lock(&lock);
    symbol *entry = owner ? hd_rt_new_record() : NULL;
    if (entry) {
        *entry = shape;
        entry->image = owner;
        entry->next = owner->symbols;
        owner->symbols = entry;
        if (entry->host)
            publish(entry);
    } else {
        registration_lost = true;
    }
    pthread_mutex_unlock(&lock);
}

static size_t count_symbols(const image *owner, symbol_kind kind)
{
    size_t count = 0;
    for (const symbol *entry = owner->symbols; entry; entry = entry->next)
        count += entry->kind == kind;
    return count;
}

/* Each variable's name, and its place on the host. */
typedef struct variable_list {
    const char **names;
    void **addresses;
    size_t count;
} variable_list;

static void free_variables(const variable_list *list)
{
    free((void *)list->names);
    free((void *)list->addresses);
}

static CUresult list_variables(const image *owner, variable_list *list)
{
    size_t room = count_symbols(owner, SYMBOL_VARIABLE) + 1;
    *list = (variable_list){hd_calloc(room, sizeof *list->names),
                            hd_calloc(room, sizeof *list->addresses), 0};
    if (!list->names || !list->addresses)
        return CUDA_ERROR_OUT_OF_MEMORY;
    for (const symbol *entry = owner->symbols; entry; entry = entry->next) {
        if (entry->kind == SYMBOL_VARIABLE) {
            list->names[list->count] = entry->name;
            list->addresses[list->count++] = (void *)entry->host;
        }
    }
    return CUDA_SUCCESS;
}

/* Offers the driver each variable's place on the host. It takes those of managed variables, which
 * is how heddle-cc's come to be shared. */
static CUresult load_library(image *owner)
{
    variable_list list;
    CUresult status = list_variables(owner, &list);
    CUjit_option options[] = {CU_JIT_GLOBAL_SYMBOL_NAMES, CU_JIT_GLOBAL_SYMBOL_ADDRESSES,
                              CU_JIT_GLOBAL_SYMBOL_COUNT, HD_JIT_IMAGE_IS_REGISTERED,
                              HD_JIT_SYMBOLS_ARE_PRESET};
    void *values[] = {(void *)list.names, (void *)list.addresses, (void *)(uintptr_t)list.count,
                      NULL, NULL};
    unsigned int count = HD_COUNT(options) - !owner->preset;
    CUlibrary library = NULL;
    unlock_keeping(owner);
    if (!status)
        status = cuLibraryLoadData(&library, owner->wrapper, options, values, count, NULL, NULL, 0);
    free_variables(&list);
    lock_again(owner);
    owner->library = library;
    return status;
}

/* May drop the lock. One thread loads an image, and the others that need it wait. */
static CUresult load(image *owner)
{
    if (owner->loading) {
        owner->users++;
        while (owner->loading)
            wait_for_change();
        owner->users--;
        pthread_cond_broadcast(&image_changed);
    }
    if (owner->library || owner->refusal)
        return owner->refusal;
    owner->loading = true;
    CUresult status = load_library(owner);
    owner->loading = false;
    if (status != CUDA_ERROR_OUT_OF_MEMORY && status != CUDA_ERROR_NOT_PERMITTED)
        owner->refusal = status;
    return status;
}

/* The compiler registered it, so it was in a part of a separately compiled program. */
static void explain_absence(symbol *entry)
{
    if (!entry->explained)
        hd_log(HD_LOG_ERROR,
               "the program has no PTX for %s that the device runs; rebuild the file that defines "
               "it with the device's -arch, or choose --devices that suit that file",
               entry->name);
    entry->explained = true;
}

static CUresult fill_managed_slots(image *owner)
{
    CUresult status = load(owner);
    for (symbol *entry = owner->symbols; entry && !status; entry = entry->next) {
        if (entry->kind != SYMBOL_MANAGED_SLOT || entry->host)
            continue;
        CUdeviceptr address;
        status = cuLibraryGetManaged(&address, NULL, owner->library, entry->name);
        if (status == CUDA_SUCCESS) {
            entry->host = *entry->slot = hd_rt_pointer(address);
            publish(entry);
        } else if (status == CUDA_ERROR_NOT_FOUND) {
            explain_absence(entry);
            status = CUDA_SUCCESS; /* the others are still of use */
        }
    }
    return status;
}

static bool has_managed_shadows(const image *owner)
{
    return count_symbols(owner, SYMBOL_VARIABLE) && !count_symbols(owner, SYMBOL_MANAGED_SLOT) &&
           hd_image_hides_managed_variables(owner->wrapper);
}

static void explain_managed(CUresult status)
{
    const char *text; /* cudaGetErrorString would count as the program's own report */
    if (status)
        hd_log(HD_LOG_ERROR, "managed variables cannot be set up: %s",
               cuGetErrorString(status, &text) ? "unknown error" : text);
}

/* Any call may be given a managed variable's address, so the driver must know them from its start.
 */
static void load_preset_images(void)
{
    pthread_mutex_lock(&lock);
    HD_FOR_LIST (link, &images) {
        image *owner = HD_CONTAINER(link, image, link);
        if (owner->preset && !owner->library && !owner->refusal)
            explain_managed(load(owner));
    }
    pthread_mutex_unlock(&lock);
}

void **__cudaRegisterFatBinary(void *wrapper)
{
    pthread_mutex_lock(&lock);
    image *owner = wrapper ? hd_rt_new_record() : NULL;
    if (owner) {
        *owner = (image){.wrapper = wrapper};
        hd_list_append(&images, &owner->link);
    }
    pthread_mutex_unlock(&lock);
    return (void **)owner;
}

/* The host reads managed variables with no call first, so they need their values now. The driver
 * is not started for that: the program may yet fork, or choose its devices. */
void __cudaRegisterFatBinaryEnd(void **handle)
{
    image *owner = (image *)handle;
    if (!owner || !has_managed_shadows(owner))
        return;
    variable_list list;
    CUresult status = list_variables(owner, &list);
    if (!status)
        status = hd_runtime_preset_managed(owner->wrapper, list.names, list.addresses, list.count);
    free_variables(&list);
    hd_rt_result(status);
    explain_managed(status);
    pthread_mutex_lock(&lock);
    owner->preset = !status;
    pthread_mutex_unlock(&lock);
    hd_driver_on_start(load_preset_images);
    if (hd_driver_is_running())
        load_preset_images();
}

char __cudaInitModule(void **handle)
{
    if (!handle || !hd_rt_started())
        return 0;
    pthread_mutex_lock(&lock);
    CUresult status = fill_managed_slots((image *)handle);
    pthread_mutex_unlock(&lock);
    explain_managed(status);
    return hd_rt_result(status) == cudaSuccess;
}

void __cudaUnregisterFatBinary(void **handle)
{
    image *owner = (image *)handle;
    /* A forked child comes here as it exits. Its copies of the locks may be held for ever. */
    if (!owner || hd_driver_was_forked())
        return;
    hd_cudart_forget_textures(handle);
    pthread_mutex_lock(&lock);
    while (owner->users)
        wait_for_change();
    hd_list_remove(&owner->link);
    while (owner->symbols) {
        symbol *entry = owner->symbols;
        owner->symbols = entry->next;
        withdraw(entry);
        hd_rt_free_record(entry);
    }
    CUlibrary library = owner->library;
    hd_rt_free_record(owner);
    pthread_mutex_unlock(&lock);
    if (library)
        cuLibraryUnload(library);
}

void __cudaRegisterFunction(void **handle, const char *stub, char *device_function,
                            const char *name, int thread_limit, uint3 *thread, uint3 *block,
                            dim3 *block_size, dim3 *grid_size, int *warp_size)
{
    (void)device_function, (void)thread_limit, (void)thread, (void)block;
    (void)block_size, (void)grid_size, (void)warp_size;
    add_symbol(handle, (symbol){.kind = SYMBOL_KERNEL, .host = stub, .name = name});
}

void __cudaRegisterVar(void **handle, char *shadow, char *device_address, const char *name,
                       int external, size_t size, int constant, int global)
{
    (void)device_address, (void)external, (void)size, (void)constant, (void)global;
    add_symbol(handle, (symbol){.kind = SYMBOL_VARIABLE, .host = shadow, .name = name});
}

void __cudaRegisterManagedVar(void **handle, void **slot, char *device_address, const char *name,
                              int external, size_t size, int constant, int global)
{
    (void)device_address, (void)external, (void)size, (void)constant, (void)global;
    add_symbol(handle, (symbol){.kind = SYMBOL_MANAGED_SLOT, .slot = slot, .name = name});
}

static CUresult resolve_kernel(symbol *entry)
{
    CUkernel kernel = NULL;
    CUresult status = entry->is_invalid ? CUDA_ERROR_INVALID_PTX : load(entry->image);
    if (status == CUDA_SUCCESS) {
        CUlibrary library = entry->image->library;
        unlock_keeping(entry->image);
        status = cuLibraryGetKernel(&kernel, library, entry->name);
        lock_again(entry->image);
        entry->is_invalid = status == CUDA_ERROR_INVALID_PTX;
    }
    if (status == CUDA_SUCCESS && !hd_map_put(&symbols_by_kernel, key_of(kernel), entry))
        status = CUDA_ERROR_OUT_OF_MEMORY;
    if (status == CUDA_SUCCESS)
        entry->kernel = kernel;
    else if (status == CUDA_ERROR_NOT_FOUND)
        explain_absence(entry);
    return status;
}

cudaError_t hd_rt_find_kernel(const void *kernel, CUfunction *function)
{
    HD_RT_ENTER();
    CUresult status = CUDA_SUCCESS;
    pthread_mutex_lock(&lock);
    symbol *entry = find_symbol(kernel);
    bool registered = entry && entry->kind == SYMBOL_KERNEL;
    if (registered && HD_UNLIKELY(!entry->kernel))
        status = resolve_kernel(entry);
    *function = registered ? (CUfunction)entry->kernel : (CUfunction)kernel;
    bool lost = registration_lost;
    pthread_mutex_unlock(&lock);

    if (HD_LIKELY(registered))
        return status == CUDA_ERROR_NOT_FOUND ? hd_rt_fail(cudaErrorInvalidDeviceFunction)
                                              : hd_rt_result(status);
    const char *name;
    if (!cuKernelGetName(&name, (CUkernel)*function) || !cuFuncGetName(&name, *function))
        return cudaSuccess;
    return hd_rt_fail(lost ? cudaErrorMemoryAllocation : cudaErrorInvalidDeviceFunction);
}

bool hd_rt_describe_kernel(const void *kernel, const void **wrapper, const char **name)
{
    pthread_mutex_lock(&lock);
    const symbol *entry = find_symbol(kernel);
    if (!entry)
        entry = hd_map_get(&symbols_by_kernel, key_of(kernel));
    const bool found = entry && entry->kind == SYMBOL_KERNEL;
    *wrapper = found ? entry->image->wrapper : NULL;
    *name = found ? entry->name : NULL;
    pthread_mutex_unlock(&lock);
    return found;
}

const void *hd_rt_kernel_stub(CUkernel kernel)
{
    pthread_mutex_lock(&lock);
    const symbol *entry = hd_map_get(&symbols_by_kernel, key_of(kernel));
    const void *stub = entry ? entry->host : NULL;
    pthread_mutex_unlock(&lock);
    return stub;
}

cudaError_t hd_rt_find_variable(const void *variable, CUdeviceptr *address, size_t *size)
{
    HD_RT_ENTER();
    CUlibrary library = NULL;
    const char *name = NULL;
    pthread_mutex_lock(&lock);
    CUresult status = registration_lost ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_ERROR_NOT_FOUND;
    symbol *entry = find_symbol(variable);
    if (entry && entry->kind != SYMBOL_KERNEL) {
        status = load(entry->image);
        library = entry->image->library;
        name = entry->name;
    }
    pthread_mutex_unlock(&lock);

    if (status == CUDA_SUCCESS)
        status = cuLibraryGetGlobal(address, size, library, name);
    if (status == CUDA_ERROR_NOT_FOUND && library)
        status = cuLibraryGetManaged(address, size, library, name);
    if (status == CUDA_ERROR_NOT_FOUND && library) {
        pthread_mutex_lock(&lock);
        explain_absence(entry);
        pthread_mutex_unlock(&lock);
    }
    return status == CUDA_ERROR_NOT_FOUND ? hd_rt_fail(cudaErrorInvalidSymbol)
                                          : hd_rt_result(status);
}

void hd_rt_unload_modules(void)
{
    pthread_mutex_lock(&lock);
    HD_FOR_LIST (link, &images)
        hd_runtime_unload_module(HD_CONTAINER(link, image, link)->library);
    pthread_mutex_unlock(&lock);
}

cudaError_t hd_rt_image_module(void **handle, CUmodule *module)
{
    image *owner = (image *)handle;
    HD_RT_ENTER();
    HD_RT_REQUIRE_OR(owner, cudaErrorMemoryAllocation);
    pthread_mutex_lock(&lock);
    CUresult status = load(owner);
    pthread_mutex_unlock(&lock);
    return hd_rt_result(status ? status : cuLibraryGetModule(module, owner->library));
}
