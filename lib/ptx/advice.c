#include "ptx/advice.h"

#include <string.h>

/* The part of the path from the package's own folder on, or null. */
static const char *package_of(const char *path)
{
    static const char *const folders[] = {"/site-packages/", "/dist-packages/"};
    for (size_t i = 0; path && i < HD_COUNT(folders); i++) {
        const char *folder = strstr(path, folders[i]);
        if (folder)
            return folder + strlen(folders[i]);
    }
    return NULL;
}

bool hd_ptx_is_from_package(const char *path)
{
    return package_of(path);
}

/* The text is the same for all of a package's images, so that it is logged once. */
void hd_ptx_explain_machine_code(const char *path, uint32_t device, hd_text *log)
{
    const char *package = package_of(path);
    const int length = package ? (int)strcspn(package, "/.") : 0;
    if (package && !strncmp(package, "torch/", strlen("torch/"))) {
        hd_text_puts(log, "error: this build of PyTorch holds only machine code for GPUs, as all "
                          "of PyPI's do, and Heddle runs PTX. It can allocate and copy, but not "
                          "compute. conda-forge's build works; install it with\n"
                          "    CONDA_OVERRIDE_CUDA=12.9 micromamba create -n torch -c conda-forge "
                          "'pytorch=2.10.0=cuda129*' numpy\n");
    } else if (package) {
        hd_text_printf(log,
                       "error: the Python package %.*s holds only machine code for some of its "
                       "kernels, and Heddle runs PTX. Look for a build that has PTX, as "
                       "conda-forge's often do; `heddle inspect FILE` shows what a library has\n",
                       length, package);
    } else {
        hd_text_puts(log, "error: the image holds no PTX, and Heddle does not run a GPU's machine "
                          "code. Rebuild");
        if (path && *path)
            hd_text_printf(log, " %s", path);
        hd_text_printf(log, " with -gencode arch=compute_%u,code=compute_%u\n", device, device);
    }
}
