#include "tools/heddle/diagnose.h"

#include "image/elf.h"
#include "image/fatbin.h"
#include "image/file.h"
#include "image/static_runtime.h"
#include "model/model.h"
#include "ptx/advice.h"
#include "ptx/choice.h"
#include "ptx/ptx.h"
#include "tools/heddle/command.h"
#include "util/system.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool starts_with(const char *text, const char *prefix)
{
    return !strncmp(text, prefix, strlen(prefix));
}

static void explain_rebuilding(const char *path, const char *nvcc_flags)
{
    char resolved[PATH_MAX];
    if (hd_ptx_is_from_package(realpath(path, resolved))) {
        fputs("Look for another build of its package, such as conda-forge's.\n"
              "`--force` runs it as it is.\n",
              stderr);
        return;
    }
    fprintf(stderr,
            "Rebuild it in one of these ways:\n"
            "  - run its build under Heddle, as in `heddle run make`\n"
            "  - give nvcc `%s`\n"
            "  - compile it with heddle-cc\n"
            "`--force` runs it as it is.\n",
            nvcc_flags);
}

/* The static runtime brings a fatbin of its own, and keeps its symbols local. */
static bool has_static_runtime(hd_bytes file)
{
    static const char private_call[] = "cuGetExportTable";
    return hd_elf_section(file, ".nvFatBinSegment").size &&
           !hd_elf_imports(file, "__cudaRegisterFatBinary") &&
           memmem(file.data, file.size, private_call, sizeof private_call - 1);
}

static bool check_static_runtime(const char *path, hd_bytes file)
{
    const char *obstacle = hd_static_runtime_obstacle(file);
    if (!obstacle || !(hd_names_static_runtime(file) || has_static_runtime(file)))
        return true;
    hd_complain("%s holds NVIDIA's static CUDA runtime, which Heddle cannot replace, since %s.",
                path, obstacle);
    explain_rebuilding(path, "-cudart shared");
    return false;
}

/* Without `may_stand_in`, the device has to run the PTX itself, as it would bare text. */
static bool has_ptx(hd_bytes file, uint32_t architecture, bool may_stand_in)
{
    /* With separate compilation, the first section holds at most NVIDIA's device runtime. */
    hd_bytes rest = hd_elf_section(file, "__nv_relfatbin");
    if (!rest.size)
        rest = hd_elf_section(file, ".nv_fatbin");
    bool found = false;
    for (hd_bytes fatbin; !found && hd_fatbin_find_whole(&rest, &fatbin);) {
        hd_text ptx = {0};
        found = !hd_ptx_extract(fatbin.data, fatbin.size, architecture, &ptx, NULL) &&
                !hd_ptx_is_device_runtime(hd_text_string(&ptx)) &&
                (may_stand_in ||
                 !hd_ptx_check_device(hd_text_string(&ptx), ptx.length, architecture, NULL));
        hd_text_free(&ptx);
    }
    return found;
}

/* The functions on the host that nvcc and clang write for each kernel. */
static bool has_launch_stubs(hd_bytes file)
{
    const hd_elf_symbols symbols = hd_elf_symbol_table(file, HD_ELF_LINKER_SYMBOLS);
    hd_elf_symbol symbol;
    for (size_t i = 0; hd_elf_symbol_at(symbols, i, &symbol); i++)
        if (strstr(symbol.name, "__device_stub__"))
            return true;
    return false;
}

/* clang embeds whatever it is given, which may be bare PTX. */
static bool has_fatbin_kernels(hd_bytes file)
{
    hd_bytes rest = hd_elf_section(file, ".nv_fatbin"), fatbin;
    const bool registers_kernels = hd_elf_imports(file, "__cudaRegisterFunction") ||
                                   (hd_names_static_runtime(file) && has_launch_stubs(file));
    return registers_kernels && hd_fatbin_find_whole(&rest, &fatbin);
}

static const hd_model *model_that_runs(hd_bytes file)
{
    for (int may_stand_in = 0; may_stand_in < 2; may_stand_in++)
        for (size_t i = 0; hd_model_at(i); i++)
            if (has_ptx(file, hd_model_at(i)->architecture, may_stand_in))
                return hd_model_at(i);
    return NULL;
}

static bool check_code(const char *path, hd_bytes file)
{
    if (!has_fatbin_kernels(file))
        return true;
    hd_device_list list;
    hd_devices_in_use(&list);
    uint32_t architecture = 0;
    for (uint32_t i = 0; i < list.count; i++) {
        if (has_ptx(file, list.devices[i].model->architecture, true))
            return true;
        architecture = HD_MAX(architecture, list.devices[i].model->architecture);
    }
    const hd_model *model = model_that_runs(file);
    if (model)
        hd_complain("%s holds PTX only for architectures %s than the device's, sm_%u. "
                    "It runs with `--devices %s`.",
                    path, model->architecture > architecture ? "newer" : "other", architecture,
                    model->name);
    else if (has_ptx(file, HD_SM_ANY_DEVICE, true))
        hd_complain("%s holds PTX only for architectures that no device model has.", path);
    else
        hd_complain("%s holds no PTX, only machine code for GPUs, which Heddle does not run.",
                    path);
    char *flags = hd_format("-gencode arch=compute_%u,code=compute_%u", architecture, architecture);
    explain_rebuilding(path, flags);
    free(flags);
    return false;
}

/* One of NVIDIA's libraries that Heddle has no stand-in for, or none of that version. */
static bool is_absent(const char *library)
{
    static const char *const stems[] = {
#define HD_LIBRARY(name, product, folder, number) "lib" #name,
#define HD_ABSENT(stem, product) "lib" #stem,
#include "libraries/libraries.def"
    };
    char *ours = hd_format("%s/lib/heddle/%s", hd_install_prefix(), library);
    bool absent = false;
    for (size_t i = 0; i < HD_COUNT(stems); i++)
        absent |= starts_with(library, stems[i]) && access(ours, F_OK);
    free(ours);
    return absent;
}

static bool check_libraries(const char *path, hd_bytes file)
{
    const char *library;
    for (size_t index = 0; (library = hd_elf_needed_library(file, index)); index++) {
        if (starts_with(library, "libcudart.so.") && strcmp(library, "libcudart.so.12") != 0 &&
            strcmp(library, "libcudart.so.13") != 0) {
            hd_complain("%s needs %s, and Heddle's runtime is that of CUDA 12 and 13.", path,
                        library);
            explain_rebuilding(path, "-cudart shared");
            return false;
        }
        if (is_absent(library))
            hd_complain("warning: %s needs %s, which Heddle does not provide. NVIDIA's copy "
                        "needs a GPU, so calls to it will fail; replace them with kernels or "
                        "host code.",
                        path, library);
    }
    return true;
}

bool hd_diagnose_program(const char *path)
{
    hd_bytes file;
    if (!hd_map_file(path, &file))
        return true;
    const bool usable =
        check_static_runtime(path, file) && check_libraries(path, file) && check_code(path, file);
    hd_unmap_file(file);
    return usable;
}
