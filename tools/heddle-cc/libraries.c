#include "tools/heddle-cc/libraries.h"

#include "tools/heddle-cc/support.h"

#include <string.h>

/* The name of a library that a linker word asks for, by -l or by path, or else "". */
static const char *library_name(const char *word)
{
    const char *name = hd_cc_after(word, "-l"), *file = hd_cc_base_name(word);
    if (name && *name != ':')
        return name;
    if (!name && *word == '-')
        return "";
    name = hd_cc_after(name ? name + 1 : file, "lib");
    bool is_library = strstr(file, ".so") || strcmp(hd_cc_extension(file), ".a") == 0;
    return name && is_library ? hd_cc_slice(name, strchrnul(name, '.')) : "";
}

const char *hd_cc_stand_in(const char *word)
{
    static const char *const names[] = {
        "cudart",
        "nvJitLink",
#define HD_LIBRARY(name, product, folder, number) #name,
#include "libraries/libraries.def"
    };
    for (size_t i = 0; i < HD_COUNT(names); i++) {
        const char *form = hd_cc_after(library_name(word), names[i]);
        if (form && HD_CC_IS_ANY(form, "", "_static", "_static_nocallback"))
            return HD_CC_FORMAT("-l%s", names[i]);
    }
    return NULL;
}

const char *hd_cc_substitute_library(const char *word)
{
    static const char *const absent[] = {
#define HD_ABSENT(stem, product) #stem,
#include "libraries/libraries.def"
        NULL};
    const char *name = library_name(word);
    if (HD_CC_IS_ANY(name, "nvrtc", "nvrtc_static"))
        return "-lnvrtc";
    if (HD_CC_IS_ANY(name, "cuda", "nvidia-ml"))
        return HD_CC_FORMAT("-l%s", name);
    if (HD_CC_IS_ANY(name, "cudadevrt", "culibos", "nvToolsExt", "nvtx3interop", "nvrtc-builtins",
                     "nvrtc-builtins_static", "nvptxcompiler_static"))
        return "";
    /* Many builds name a library that we lack, and never call it. One that does fails to link. */
    return hd_cc_starts_any(name, absent) ? "" : hd_cc_stand_in(word);
}
