/* NVIDIA's own runtime and libraries ask the driver for private tables. Heddle has none, so it
 * tells the user why it did not replace the one that asks, and what to do. */
#include "cuda/entry.h"

#include "image/file.h"
#include "image/static_runtime.h"
#include "loader/module.h"
#include "ptx/advice.h"
#include "util/log.h"

#include <dlfcn.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

static bool is_nvidias(const char *path)
{
    static const char *const stems[] = {
        "libcudart",
        "libnv",
#define HD_LIBRARY(name, product, folder, number) "lib" #name,
#define HD_ABSENT(stem, product) "lib" #stem,
#include "libraries/libraries.def"
    };
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    for (size_t i = 0; i < HD_COUNT(stems); i++)
        if (!strncmp(name, stems[i], strlen(stems[i])))
            return true;
    return false;
}

static void explain_static_code(const char *path, hd_text *advice)
{
    hd_bytes file = {0};
    const bool is_mapped = hd_map_file(path, &file);
    const char *obstacle = is_mapped ? hd_static_runtime_obstacle(file) : "the file is unreadable";
    if (is_mapped)
        hd_unmap_file(file);
    if (obstacle)
        hd_text_printf(advice,
                       "It holds NVIDIA's static runtime, which Heddle cannot replace, since %s. ",
                       obstacle);
    else
        hd_text_puts(advice,
                     "It seems to hold a static library of NVIDIA's, such as cuBLAS, and Heddle "
                     "replaces only shared ones. ");
    if (hd_ptx_is_from_package(path))
        hd_text_puts(advice, "Look for a build of the package that uses CUDA's shared libraries");
    else
        hd_text_printf(advice, "If you build it, do so under `heddle run`, or %s",
                       obstacle ? "with `nvcc -cudart shared`" : "link the shared library");
}

static void explain(const char *name, const char *path)
{
    const char *modules = getenv("LD_AUDIT");
    hd_text advice = {0};
    if (!modules || !strstr(modules, HD_LOADER_MODULE))
        hd_text_puts(&advice, "Start the program with `heddle run`, which replaces NVIDIA's "
                              "runtime and libraries");
    else if (is_nvidias(path))
        hd_text_puts(&advice, "Heddle has no stand-in for this version of that library, and "
                              "NVIDIA's needs a GPU");
    else
        explain_static_code(path, &advice);
    hd_log_once(HD_LOG_WARNING, "%s needs private parts of NVIDIA's driver (cuGetExportTable). %s",
                name, hd_text_string(&advice));
    hd_text_free(&advice);
}

CUresult cuGetExportTable(const void **table, const CUuuid *export_table_id)
{
    HD_REQUIRE(table && export_table_id);
    *table = NULL;
    Dl_info caller;
    const struct link_map *object;
    if (!dladdr1(__builtin_return_address(0), &caller, (void **)&object, RTLD_DL_LINKMAP))
        return hd_unsupported("cuGetExportTable");
    const char *name = caller.dli_fname;
    /* NVIDIA's compilers carry on without the tables. */
    if (!strstr(name, "libnvrtc") && !strstr(name, "libnvvm") && !strstr(name, "libnvJitLink"))
        explain(name, *object->l_name ? name : "/proc/self/exe");
    return CUDA_ERROR_NOT_SUPPORTED;
}
