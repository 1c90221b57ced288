#include "core/work/host.h"

#include "core/memory/memory.h"
#include "core/memory/texture.h"
#include "core/work/child.h"
#include "core/work/launch.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/settings.h"
#include "util/system.h"

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

enum { MAX_BACKENDS = 32 };

typedef const heddle_driver *(*entry_function)(const heddle_host *host);

typedef struct opened_backend {
    void *library;
    const heddle_driver *driver; /* null while its entry runs, or if that failed */
} opened_backend;

/* Recursive, since a back end's entry may open another. */
static pthread_mutex_t opening = PTHREAD_RECURSIVE_MUTEX_INITIALIZER_NP;
static opened_backend opened[MAX_BACKENDS];
static size_t opened_count;

static void record_fault(const heddle_launch *launch, heddle_status status, const char *message)
{
    char line[3072];
    snprintf(line, sizeof line, "kernel %.500s: %s", launch->kernel_name, message ? message : "");
    hd_context_fail(launch->context, (CUresult)status, message && *message ? line : NULL);
}

static heddle_status serve(const heddle_launch *launch, heddle_service service,
                           const uint64_t *arguments, uint64_t *result)
{
    hd_context *context = launch->context;
    switch (service) {
    case HEDDLE_SERVICE_PRINT:
        hd_output_add(&context->output, (const char *)(uintptr_t)arguments[0], arguments[1]);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_MALLOC:
        *result = hd_device_malloc(context, arguments[0], HD_MALLOC_ALIGNMENT);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_ALIGNED_MALLOC:
        *result = hd_device_malloc(context, arguments[0], arguments[1]);
        return CUDA_SUCCESS;
    case HEDDLE_SERVICE_FREE:
        return arguments[0] ? hd_device_free(context, arguments[0]) : CUDA_SUCCESS;
    }
    return CUDA_ERROR_NOT_SUPPORTED;
}

const heddle_host hd_host = {.version = HEDDLE_DRIVER_VERSION,
                             .size = sizeof(heddle_host),
                             .symbol_address = hd_module_symbol_address,
                             .find_texture = hd_texture_find,
                             .launch_child = hd_child_launch,
                             .service = serve,
                             .fault = record_fault,
                             .complete = hd_launch_complete,
                             .open_driver = hd_backend_open};

static const char *objection_to(const heddle_driver *driver)
{
    if (!driver)
        return "it declined to start";
    if (driver->version != HEDDLE_DRIVER_VERSION ||
        driver->size < offsetof(heddle_driver, observe) + sizeof driver->observe)
        return "it was built for another version of heddle/driver.h";
    if (!driver->load_module || !driver->unload_module || !driver->get_kernel || !driver->launch)
        return "its table lacks a function";
    return NULL;
}

static const heddle_driver *start(void *library, const char **problem)
{
    *problem = "it failed earlier, or opens itself";
    for (size_t i = 0; i < opened_count; i++)
        if (opened[i].library == library)
            return opened[i].driver;
    entry_function entry = (entry_function)dlsym(library, "heddle_driver_entry");
    if (!entry || opened_count == MAX_BACKENDS) {
        *problem = entry ? "too many are open" : "it does not export heddle_driver_entry";
        return NULL;
    }
    opened_backend *record = &opened[opened_count++];
    record->library = library;
    const heddle_driver *driver = entry(&hd_host);
    *problem = objection_to(driver);
    return record->driver = *problem ? NULL : driver;
}

const heddle_driver *hd_backend_open(const char *name)
{
    char path[PATH_MAX + 64];
    if (!strcmp(name, "cpu") || !strcmp(name, "sim"))
        snprintf(path, sizeof path, "%s/lib/heddle/heddle-%s.so", hd_install_prefix(), name);
    else /* a bare file name is in the working directory, not on the library path */
        snprintf(path, sizeof path, "%s%s", strchr(name, '/') ? "" : "./", name);
    void *library = hd_open_library(path, RTLD_NOW | RTLD_LOCAL);
    const char *problem = library ? NULL : dlerror();
    pthread_mutex_lock(&opening);
    const heddle_driver *driver = library ? start(library, &problem) : NULL;
    pthread_mutex_unlock(&opening);
    if (!driver)
        hd_log(HD_LOG_ERROR,
               "cannot use the back end %s (%s); HEDDLE_DRIVER takes cpu, sim or a shared object's "
               "path",
               name, problem);
    return driver;
}
