#include "tools/heddle-cc/identity.h"

#include "tools/heddle-cc/toolkit.h"
#include "util/map.h"

#include <string.h>

/* Collects the files that line markers name, such as: # 1 "path" 1 3, where 3 means a system one.
 */
static void list_files(const char *preprocessed, hd_cc_list *own, hd_cc_list *system)
{
    hd_map seen = {.arena = &hd_cc_arena};
    for (const char *at = preprocessed; (at = strstr(at, "# 1 \"")); at++) {
        if (at != preprocessed && at[-1] != '\n')
            continue;
        hd_cc_list words = hd_cc_split(hd_cc_slice(at, strchrnul(at, '\n')), " ");
        const char *path = words.count > 2 ? words.items[2] : "";
        if (hd_map_get_text(&seen, path, strlen(path)))
            continue;
        hd_map_put_text(&seen, path, strlen(path), &seen);
        HD_CC_ADD(hd_cc_contains(&words, "3") ? system : own, path);
    }
}

/* The compiler's own headers do not count. */
static bool any_mentions(const hd_cc_list *files, const char *macro)
{
    const char *ours = hd_cc_include_folder();
    bool found = false;
    for (uint32_t i = 0; i < files->count && !found; i++) {
        const char *path = files->items[i];
        hd_text text = {0};
        found = !hd_cc_after(path, ours) && !strstr(path, "/lib/clang/") && hd_cc_is_file(path) &&
                hd_text_read_file(&text, path) && strstr(hd_text_string(&text), macro);
        hd_text_free(&text);
    }
    return found;
}

bool hd_cc_expects_nvcc(const char *preprocessed)
{
    hd_cc_list own = {0}, system = {0};
    list_files(preprocessed, &own, &system);
    return any_mentions(&own, "__NVCC__") && !any_mentions(&own, "__CUDA__") &&
           !any_mentions(&system, "__CUDA__");
}
