#include "tools/heddle/clients.h"

#include "tools/heddle/command.h"
#include "util/settings.h"
#include "util/system.h"

#include <pwd.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef void reporter(const char *name);

/* Marks what is cached under Heddle. No user would choose this name, so a value that has it is
 * from an outer `heddle run`, and stays. */
#define MARK "made-under-heddle"

/* Null if it is unset or empty. */
static const char *value_of(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* Frees the value. */
static void set(reporter *report, const char *name, char *value)
{
    hd_set_variable(name, value);
    free(value);
    if (report)
        report(name);
}

static char *installed(const char *relative)
{
    return hd_format("%s/%s", hd_install_prefix(), relative);
}

static char *in_home(const char *relative)
{
    const struct passwd *user = value_of("HOME") ? NULL : getpwuid(getuid());
    const char *home = user ? user->pw_dir : value_of("HOME");
    return hd_format("%s/%s", home ? home : ".", relative);
}

static char *in_cache_home(const char *relative)
{
    char *usual = in_home(".cache");
    const char *chosen = value_of("XDG_CACHE_HOME");
    char *path = hd_format("%s/%s", chosen ? chosen : usual, relative);
    free(usual);
    return path;
}

static char *in_triton_home(const char *relative)
{
    const char *chosen = value_of("TRITON_HOME");
    return chosen ? hd_format("%s/%s", chosen, relative) : in_home(relative);
}

/* Beside Inductor's own folder, which ends in the user's name. */
static char *in_temporary_folder(const char *stem)
{
    const char *chosen = value_of("TMPDIR");
    return hd_format("%s/%s_%u", chosen && !access(chosen, W_OK) ? chosen : "/tmp", stem, getuid());
}

static char *in_heddles_cache(const char *relative)
{
    return hd_format("%s/%s", hd_settings_get()->cache_dir, relative);
}

/* Each of these makes the folder when it needs it. */
static const struct cache {
    const char *variable;
    char *(*locate)(const char *usual); /* null if there is no cache without the variable */
    const char *usual;
} caches[] = {
    /* Its kernels' keys differ already, but not those of its launchers, which link to libcuda. */
    {"TRITON_CACHE_DIR", in_triton_home, ".triton/cache"},
    {"TORCHINDUCTOR_CACHE_DIR", in_temporary_folder, "torchinductor"},
    {"TORCH_EXTENSIONS_DIR", in_cache_home, "torch_extensions"},
    {"CUPY_CACHE_DIR", in_home, ".cupy/kernel_cache"},
    {"NUMBA_CACHE_DIR", in_cache_home, "numba"},
    {"WARP_CACHE_PATH", in_cache_home, "warp"},
    {"VLLM_CACHE_ROOT", in_cache_home, "vllm"},
    {"JAX_COMPILATION_CACHE_DIR", NULL, NULL},
};

static void move_to_subfolder(reporter *report, const struct cache *cache)
{
    const char *chosen = value_of(cache->variable);
    if (!chosen && !cache->locate)
        return;
    char *folder = chosen ? hd_format("%s", chosen) : cache->locate(cache->usual);
    set(report, cache->variable, hd_format("%s%s", folder, strstr(folder, MARK) ? "" : "/" MARK));
    free(folder);
}

/* PyTorch makes no folder that this variable names, so it is made for every command, and by default
 * among Heddle's own files. Where that fails, PyTorch warns and caches nothing. */
static void move_pytorchs_kernels(reporter *report)
{
    static const struct cache cache = {"PYTORCH_KERNEL_CACHE_PATH", in_heddles_cache, "pytorch"};
    const bool is_chosen = value_of(cache.variable);
    if (!is_chosen && !*hd_settings_get()->cache_dir)
        return; /* its keys still differ from a GPU's; see nvrtcVersion */
    move_to_subfolder(report, &cache);
    char *path = hd_format("%s", value_of(cache.variable));
    for (char *slash = path; (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(path, is_chosen ? 0755 : 0700);
    }
    mkdir(path, 0777);
    free(path);
}

/* tinygrad's cache is one file. Other programs have a variable of this name, for a server. */
static void move_tinygrads_database(reporter *report)
{
    const char *chosen = value_of("CACHEDB");
    if (chosen && strstr(chosen, "://"))
        return;
    char *path = chosen ? hd_format("%s", chosen) : in_cache_home("tinygrad/cache.db");
    set(report, "CACHEDB", hd_format("%s%s", path, strstr(path, MARK) ? "" : "." MARK));
    free(path);
}

static void keep_caches_apart(reporter *report)
{
    for (size_t i = 0; i < HD_COUNT(caches); i++)
        move_to_subfolder(report, &caches[i]);
    move_pytorchs_kernels(report);
    move_tinygrads_database(report);
    /* PyCUDA would not make a subfolder. */
    set(report, "PYCUDA_DISABLE_CACHE", hd_format("1"));

    /* This reaches torch.compile's remote and exported caches too, and any folder that a script
     * chooses for itself. */
    const char *tag = getenv("TORCH_COMPILE_CACHE_KEY_TAG");
    set(report, "TORCH_COMPILE_CACHE_KEY_TAG",
        hd_format("%s%s", tag ? tag : "", tag && strstr(tag, MARK) ? "" : MARK));
}

static void set_default(void (*report)(const char *name), const char *name, const char *value)
{
    const char *given = value_of(name);
    set(report, name, hd_format("%s", given ? given : value));
}

void hd_set_clients_variables(reporter *report)
{
    /* These clients look in fixed places before the loader's path. */
    set(report, "NUMBA_CUDA_DRIVER", installed("lib/heddle/libcuda.so.1"));
    set(report, "TRITON_LIBCUDA_PATH", installed("lib/heddle"));
    /* Where Triton looks for cuda.h, if it came without one, as from conda-forge. */
    set(report, "TRITON_CUDART_PATH", installed("include/heddle"));
    /* The stand-in is not on PATH, where NVIDIA's nvcc might find it. */
    set(report, "TRITON_PTXAS_PATH", installed("libexec/heddle/heddle-ptxas"));
    set(report, "TRITON_PTXAS_BLACKWELL_PATH", installed("libexec/heddle/heddle-ptxas"));
    /* To time one variant of a kernel, Inductor's own timer fills 10 GB, which takes a host
     * seconds. Triton's stops when its time is up. */
    set_default(report, "TORCHINDUCTOR_USE_EXPERIMENTAL_BENCHMARKER", "0");
    /* Our libcudnn lacks the graph API. PyTorch would use it for convolutions and, on some devices,
     * prefer it to its own kernels for attention. */
    set_default(report, "TORCH_CUDNN_V8_API_DISABLED", "1");
    set_default(report, "TORCH_CUDNN_SDPA_DEPRIORITIZED", "1");
    /* Some releases of llama.cpp fuse products so that blocks race, which a GPU mostly wins and we
     * cannot. `heddle check` is there to show such races. */
    const char *back_end = value_of("HEDDLE_DRIVER");
    if (!back_end || strcmp(back_end, "sim") != 0)
        set_default(report, "GGML_CUDA_DISABLE_FUSION", "1");
    keep_caches_apart(report);
}

/* CuPy would call NVIDIA's nvcc by its path, for a cubin. For make, this would outrank `NVCC ?=`
 * and lose any flags there. */
void hd_set_variables_for_command(const char *path)
{
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    const bool is_python = !strncmp(name, "python", strlen("python")) || !strcmp(name, "pytest");
    if (is_python && value_of("HEDDLE_NVCC") && !getenv("NVCC"))
        hd_set_variable("NVCC", "nvcc");
}

void hd_expose_clients_allocations(void)
{
    if (!value_of("PYTORCH_NO_CUDA_MEMORY_CACHING"))
        hd_set_variable("PYTORCH_NO_CUDA_MEMORY_CACHING", "1");
    /* CuPy has no such variable, so Python is given a module to run as it starts. */
    const char *others = value_of("PYTHONPATH");
    set(NULL, "PYTHONPATH",
        hd_format("%s/libexec/heddle/python%s%s", hd_install_prefix(), others ? ":" : "",
                  others ? others : ""));
}
