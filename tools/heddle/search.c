#include "tools/heddle/search.h"

#include "tools/heddle/command.h"
#include "util/settings.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_program(const char *path)
{
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode) && !access(path, X_OK);
}

static char *search_path(const char *name, bool (*accept)(const char *path))
{
    const char *folder = getenv("PATH");
    if (!folder)
        folder = "/usr/bin:/bin";
    for (;;) {
        int length = (int)strcspn(folder, ":");
        char *path = length ? hd_format("%.*s/%s", length, folder, name) : hd_format("./%s", name);
        if (accept(path))
            return path;
        free(path);
        if (!folder[length])
            return NULL;
        folder += length + 1;
    }
}

char *hd_find_program(const char *name)
{
    return strchr(name, '/') ? hd_format("%s", name) : search_path(name, is_program);
}

/* The stand-ins of every installation are links to heddle-cc or heddle-nvcc. ccache's link would
 * lead back to them through PATH. */
static bool is_real_nvcc(const char *path)
{
    char *target = is_program(path) ? realpath(path, NULL) : NULL;
    const char *name = target ? strrchr(target, '/') + 1 : NULL;
    bool real =
        name && strncmp(name, "heddle-", strlen("heddle-")) != 0 && strcmp(name, "ccache") != 0;
    free(target);
    return real;
}

static char *nvcc_in(const char *toolkit)
{
    if (!toolkit)
        return NULL;
    char *path = hd_format("%s/bin/nvcc", toolkit);
    if (is_real_nvcc(path))
        return path;
    free(path);
    return NULL;
}

char *hd_find_real_nvcc(void)
{
    hd_build_settings settings;
    hd_build_settings_parse(&settings, getenv);
    const char *chosen = settings.names_nvcc ? settings.nvcc : NULL;
    if (chosen && !*chosen)
        return NULL;
    if (chosen && !is_real_nvcc(chosen))
        hd_fail("HEDDLE_NVCC is '%s', which is not the path of NVIDIA's nvcc", chosen);
    const char *for_cmake = getenv("CUDACXX");
    if (!chosen && for_cmake && strstr(for_cmake, "/nvcc") && is_real_nvcc(for_cmake))
        chosen = for_cmake;
    char *path = chosen ? hd_format("%s", chosen) : search_path("nvcc", is_real_nvcc);
    const char *toolkits[] = {getenv("CUDA_HOME"), getenv("CUDA_PATH"), "/usr/local/cuda"};
    for (size_t i = 0; !path && i < HD_COUNT(toolkits); i++)
        path = nvcc_in(toolkits[i]);
    return path;
}
