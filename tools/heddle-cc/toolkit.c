#include "tools/heddle-cc/toolkit.h"

#include "arch/toolchain.h"
#include "config.h"
#include "util/system.h"

#include <stdlib.h>
#include <string.h>

#define USUAL_TOOLKIT "/usr/local/cuda/include"

static const struct {
    const char *stem, *product;
} absent_libraries[] = {
#define HD_ABSENT(stem, product) {#stem, #product},
#include "libraries/libraries.def"
};

const char *hd_cc_include_folder(void)
{
    return HD_CC_FORMAT("%s/include/heddle", hd_install_prefix());
}

const char *hd_cc_library_folder(void)
{
    return HD_CC_FORMAT("%s/lib/heddle", hd_install_prefix());
}

static bool holds(const char *folder, const char *file)
{
    return hd_cc_exists(HD_CC_FORMAT("%s/%s", folder, file));
}

/* Heddle's own folder counts too, under whatever name, so that it keeps its place in the path. */
static bool is_toolkit(const char *folder)
{
    return holds(folder, "cuda_runtime_api.h") && holds(folder, "driver_types.h");
}

static void add_folders(hd_cc_list *command, hd_cc_list *toolkits, const char *flag,
                        hd_cc_list folders)
{
    for (uint32_t i = 0; i < folders.count; i++) {
        if (is_toolkit(folders.items[i]))
            HD_CC_ADD(toolkits, folders.items[i]);
        else if (flag)
            HD_CC_ADD(command, flag, folders.items[i]);
    }
}

/* Folders that may hold Thrust, CUB and libcu++ although the command line does not name them. */
static void add_usual_places(hd_cc_list *toolkits)
{
    static const char *const conda_folders[] = {"targets/" HD_TOOLKIT_TARGET "/include", "include"};
    const char *conda = getenv("CONDA_PREFIX");
    for (size_t i = 0; conda && i < HD_COUNT(conda_folders); i++) {
        const char *folder = HD_CC_FORMAT("%s/%s", conda, conda_folders[i]);
        if (holds(folder, "thrust") || holds(folder, "cccl"))
            HD_CC_ADD(toolkits, folder);
    }
    if (is_toolkit(USUAL_TOOLKIT))
        HD_CC_ADD(toolkits, USUAL_TOOLKIT);
}

void hd_cc_add_search_path(hd_cc_list *command, const hd_cc_options *options)
{
    hd_cc_list toolkits = {0};
    const char *environment_path = getenv("CPATH");
    hd_cc_list includes = {0};
    for (uint32_t i = 0; i < options->includes.count; i++) {
        const char *folder = options->includes.items[i];
        /* Packages carry copies of NVIDIA's headers for 16-bit floats. For NVRTC, those only
         * declare functions that NVIDIA's has built in, so Heddle's must come first. */
        HD_CC_ADD(options->freestanding && holds(folder, "cuda_fp16.hpp") && !is_toolkit(folder)
                      ? &toolkits
                      : &includes,
                  folder);
    }
    add_folders(command, &toolkits, "-I", includes);
    /* A folder that is also named as a system one loses its earlier place. */
    add_folders(command, &toolkits, NULL,
                hd_cc_split(environment_path ? environment_path : "", ":"));
    HD_CC_ADD(command, "-isystem", hd_cc_include_folder());
    add_folders(command, &toolkits, "-isystem", options->system_includes);
    if (!options->freestanding)
        add_usual_places(&toolkits);
    for (uint32_t i = 0; i < toolkits.count; i++) {
        /* As with nvcc, a toolkit's Thrust comes before the system's. */
        if (holds(toolkits.items[i], "cccl"))
            HD_CC_ADD(command, "-isystem", HD_CC_FORMAT("%s/cccl", toolkits.items[i]));
        HD_CC_ADD(command, "-idirafter", toolkits.items[i]);
    }
}

/* Whether a line of messages is an error about a function or header whose name starts so. */
static bool blames(const char *line, const char *stem)
{
    const char *error = strstr(line, "error: ");
    if (!error)
        return strstr(line, HD_CC_FORMAT("undefined reference to `%s", stem));
    const char *file = hd_cc_base_name(hd_cc_slice(line, error));
    return (hd_cc_after(file, stem) && strstr(file, ".h:")) ||
           (strstr(error, "file not found") && strstr(error, HD_CC_FORMAT("'%s", stem))) ||
           (strstr(error, "No such file") && strstr(error, HD_CC_FORMAT(" %s", stem)));
}

void hd_cc_explain_failure(const char *messages)
{
    hd_cc_list lines = hd_cc_lines(messages);
    if ((strstr(messages, "'curand_") && strstr(messages, ".h' file not found")) ||
        strstr(messages, "'curandStateMtgp32"))
        hd_cc_note("Heddle's curand_kernel.h lacks MTGP32 and cuRAND's other device headers. "
                   "NVIDIA's work on Heddle: "
                   "add -I with a folder that has them, from a toolkit or from conda-forge's "
                   "libcurand-dev");
    for (size_t i = 0; i < HD_COUNT(absent_libraries); i++) {
        uint32_t n = 0;
        while (n < lines.count && !blames(lines.items[n], absent_libraries[i].stem))
            n++;
        if (n < lines.count)
            hd_cc_note("this program uses %s, a closed NVIDIA library that cannot run on Heddle. "
                       "Replace its calls with kernels, or with a host library, which may use "
                       "device pointers",
                       absent_libraries[i].product);
    }
    if (strstr(messages, "'thrust/") || strstr(messages, "'cub/"))
        hd_cc_note("Thrust and CUB are in Debian's libthrust-dev and libcub-dev, and in "
                   "conda-forge's cccl");
    if (strstr(messages, "'omp.h' file not found") || strstr(messages, "`__kmpc_"))
        hd_cc_note("OpenMP in a CUDA source needs LLVM's OpenMP library "
                   "(Debian package libomp-%d-dev)",
                   HD_LLVM_MAJOR);
    if (strstr(messages, "[clone .device]"))
        hd_cc_note("a name marked [clone .device] is in device code; compile the file that defines "
                   "it with -dc or -rdc=true");
}
