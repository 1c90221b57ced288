#include "tools/heddle/environment.h"

#include "loader/module.h"
#include "model/model.h"
#include "tools/heddle/clients.h"
#include "tools/heddle/command.h"
#include "tools/heddle/search.h"
#include "util/settings.h"
#include "util/system.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef void reporter(const char *name);

/* Each holds the part of an nvcc variable that is Heddle's, so that it can be taken out again. */
static const struct {
    const char *variable, *record;
} nvcc_variables[] = {{"NVCC_PREPEND_FLAGS", "HEDDLE_NVCC_PREPENDED"},
                      {"NVCC_APPEND_FLAGS", "HEDDLE_NVCC_APPENDED"}};

static const char *value_of(const char *name)
{
    const char *value = getenv(name);
    return value ? value : "";
}

static void set(reporter *report, const char *name, const char *value)
{
    hd_set_variable(name, value);
    if (report)
        report(name);
}

static void set_default(reporter *report, const char *name, const char *value)
{
    if (!getenv(name))
        hd_set_variable(name, value);
    if (report)
        report(name);
}

static void set_path(reporter *report, const char *name, const char *relative)
{
    char *path = hd_format("%s/%s", hd_install_prefix(), relative);
    set(report, name, path);
    free(path);
}

/* Puts folders of the installation first in a search path. Heddle's own that were there go. */
static void lead_search_path(reporter *report, const char *name, const char *const *folders)
{
    hd_text list = {0};
    for (; *folders; folders++)
        hd_text_printf(&list, "%s%s/%s", list.length ? ":" : "", hd_install_prefix(), *folders);
    char *libraries = hd_format("%s/lib/heddle", hd_install_prefix());
    char *tools = hd_format("%s/libexec/heddle/", hd_install_prefix());
    char *old = hd_format("%s", value_of(name)), *rest = *old ? old : NULL;
    for (char *entry; (entry = strsep(&rest, ":"));) {
        bool ours = !strncmp(entry, tools, strlen(tools)) ||
                    (!strncmp(entry, libraries, strlen(libraries)) &&
                     strchr("/", entry[strlen(libraries)]));
        if (!ours)
            hd_text_printf(&list, ":%s", entry);
    }
    set(report, name, hd_checked(list.failed ? NULL : list.data));
    free(old);
    free(tools);
    free(libraries);
    hd_text_free(&list);
}

/* Other tools' modules stay, but not another Heddle's. */
static void add_loader(reporter *report)
{
    hd_text list = {0};
    hd_text_printf(&list, "%s/lib/heddle/" HD_LOADER_MODULE, hd_install_prefix());
    char *old = hd_format("%s", value_of("LD_AUDIT")), *rest = old;
    for (char *entry; (entry = strsep(&rest, ":"));)
        if (*entry && !strstr(entry, "/" HD_LOADER_MODULE))
            hd_text_printf(&list, ":%s", entry);
    set(report, "LD_AUDIT", hd_checked(list.failed ? NULL : list.data));
    free(old);
    hd_text_free(&list);
}

/* The variable has no way to quote a space. */
static void quieten_valgrind(reporter *report)
{
    char *option = hd_format("--suppressions=%s/lib/heddle/valgrind.supp", hd_install_prefix());
    const char *old = value_of("VALGRIND_OPTS");
    char *all = strstr(old, option) ? hd_format("%s", old) : hd_format("%s %s", option, old);
    if (!strpbrk(option, " \t\n"))
        set(report, "VALGRIND_OPTS", all);
    free(all);
    free(option);
}

void hd_remove_nvcc_flags(void)
{
    for (size_t i = 0; i < HD_COUNT(nvcc_variables); i++) {
        const char *flags = value_of(nvcc_variables[i].variable);
        const char *ours = value_of(nvcc_variables[i].record);
        const char *place = *ours ? strstr(flags, ours) : NULL;
        if (place) {
            char *rest = hd_format("%.*s%s", (int)(place - flags), flags, place + strlen(ours));
            hd_set_variable(nvcc_variables[i].variable, rest);
            free(rest);
        }
        unsetenv(nvcc_variables[i].record);
    }
}

/* A build may ask for sm_90a's machine code alone, and plain PTX would then lack its kernels'
 * bodies. So the suffix is taken wherever all the devices run it. */
static const char *widest_suffix(uint32_t architecture)
{
    hd_device_list list;
    hd_devices_in_use(&list);
    for (uint32_t i = 0; i < list.count; i++)
        if (list.devices[i].model->architecture != architecture)
            return "";
    return architecture >= 90 ? "a" : "";
}

/* An nvcc that is called by its full path reads these. The first makes -lcudart_static find our
 * runtime; the second adds PTX that the devices run, whatever else the build asks for. */
static void add_nvcc_flags(reporter *report)
{
    uint32_t architecture = hd_devices_architecture();
    const char *suffix = widest_suffix(architecture);
    char *ours[] = {hd_format("-L\"%s/lib/heddle\" ", hd_install_prefix()),
                    hd_format(" -gencode=arch=compute_%u%s,code=compute_%u%s", architecture, suffix,
                              architecture, suffix)};
    char *all[] = {hd_format("%s%s", ours[0], value_of(nvcc_variables[0].variable)),
                   hd_format("%s%s", value_of(nvcc_variables[1].variable), ours[1])};
    for (size_t i = 0; i < HD_COUNT(nvcc_variables); i++) {
        set(report, nvcc_variables[i].variable, all[i]);
        set(report, nvcc_variables[i].record, ours[i]);
        free(all[i]);
        free(ours[i]);
    }
}

/* A folder with NVVM but no nvcc is there for a client such as Numba, which needs it. */
static bool holds_nvvm(const char *toolkit)
{
    char *folder = hd_format("%s/nvvm/lib64", toolkit);
    bool found = *toolkit && !access(folder, F_OK);
    free(folder);
    return found;
}

static void use_heddle_cc(reporter *report, bool asked_for)
{
    static const char *const roots[] = {"CUDA_HOME", "CUDA_PATH", "CUDAToolkit_ROOT"};
    lead_search_path(report, "PATH",
                     (const char *[]){"libexec/heddle/toolkit/bin", "libexec/heddle/bin", NULL});
    for (size_t i = 0; i < HD_COUNT(roots); i++)
        if (asked_for || !holds_nvvm(value_of(roots[i])))
            set_path(report, roots[i], "libexec/heddle/toolkit");
    set_path(report, "CUDACXX", "libexec/heddle/toolkit/bin/nvcc");
}

static void use_nvcc(reporter *report)
{
    lead_search_path(report, "PATH",
                     (const char *[]){"libexec/heddle/wrapper", "libexec/heddle/bin", NULL});
    set_path(report, "CUDACXX", "libexec/heddle/wrapper/nvcc");
}

static void choose_compiler(reporter *report)
{
    if (hd_command_options.compiler)
        set(report, "HEDDLE_COMPILER", hd_command_options.compiler);
    hd_build_settings settings;
    hd_build_settings_parse(&settings, getenv);
    if (*settings.error && hd_command_options.compiler)
        hd_fail_usage("the compiler is auto, nvcc or heddle-cc, not '%s'",
                      hd_command_options.compiler);
    if (*settings.error)
        hd_fail_usage("%s", settings.error);
    const bool wants_nvcc = settings.compiler == HD_COMPILER_NVCC,
               wants_heddle_cc = settings.compiler == HD_COMPILER_HEDDLE_CC;

    char *nvcc = hd_find_real_nvcc();
    if (wants_nvcc && !nvcc)
        hd_fail("NVIDIA's nvcc was not found; put it on PATH, or set HEDDLE_NVCC to its path");
    hd_remove_nvcc_flags();
    if (nvcc) {
        set(report, "HEDDLE_NVCC", nvcc);
        add_nvcc_flags(report);
    }
    if (nvcc && !wants_heddle_cc)
        use_nvcc(report);
    else
        use_heddle_cc(report, wants_heddle_cc);
    free(nvcc);
}

void hd_enter_environment(reporter *report)
{
    const char *const libraries[] = {"lib/heddle", NULL};
    add_loader(report);
    quieten_valgrind(report);
    lead_search_path(report, "LD_LIBRARY_PATH", libraries);
    lead_search_path(report, "LD_RUN_PATH", libraries);
    lead_search_path(report, "CMAKE_LIBRARY_PATH", libraries);
    lead_search_path(report, "LIBRARY_PATH",
                     (const char *[]){"lib/heddle", "lib/heddle/stubs", NULL});
    choose_compiler(report);
    hd_set_clients_variables(report);

    /* Open MPI 4 and 5 would bind each rank, and so all its workers, to one core. */
    set_default(report, "OMPI_MCA_hwloc_base_binding_policy", "none");
    set_default(report, "PRTE_MCA_hwloc_default_binding_policy", "none");
}
