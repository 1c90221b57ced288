/* Finding the source line of a call in the host program, with binutils' addr2line. */
#include "tools/heddle/watch.h"

#include "tools/heddle/command.h"
#include "tools/heddle/process.h"
#include "tools/heddle/search.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* The call that matters is the one made to such wrappers, not by them. */
static bool is_library_code(const char *file, const char *function)
{
    static const char *const folders[] = {"/usr/include/",    "/include/heddle/", "/include/c++/",
                                          "/include/cccl/",   "/include/cuda",    "/include/crt/",
                                          "/include/thrust/", "/include/cub/",    "/tmpxft_"};
    for (size_t i = 0; i < HD_COUNT(folders); i++)
        if (strstr(file, folders[i]))
            return true;
    return strstr(function, "__device_stub__") || strstr(function, "cudaError cuda");
}

/* Returns the frames at one address, innermost first; there are several where calls were inlined.
 */
static json_t *look_up(const char *object, int64_t address)
{
    json_t *frames = hd_checked(json_array());
    char *program = hd_find_program("addr2line"),
         *where = hd_format("0x%llx", (unsigned long long)address);
    char *const command[] = {program, "-Cfie", (char *)object, where, NULL};
    hd_text output = {0};
    char *rest = program && !access(object, R_OK) && hd_capture_output(command, &output)
                     ? output.data
                     : NULL;
    for (char *function, *file; (function = strsep(&rest, "\n")) && (file = strsep(&rest, "\n"));) {
        char *discriminator = strstr(file, " (discriminator");
        if (discriminator)
            *discriminator = '\0';
        char *colon = strrchr(file, ':');
        const long line = colon ? strtol(colon + 1, NULL, 10) : 0;
        json_t *frame;
        if (line > 0) {
            *colon = '\0';
            frame = json_pack("{s:o, s:i}", "file", hd_json_text(file), "line", (int)line);
        } else {
            frame = json_pack("{s:o, s:s}", "object", hd_json_text(object), "address", where);
        }
        if (strcmp(function, "??") != 0)
            json_object_set_new(frame, "function", hd_json_text(function));
        json_array_append_new(frames, hd_checked(frame));
    }
    if (!json_array_size(frames))
        json_array_append_new(
            frames, json_pack("{s:o, s:s}", "object", hd_json_text(object), "address", where));
    hd_text_free(&output);
    free(program);
    free(where);
    return frames;
}

static const json_t *frames_at(const json_t *entry)
{
    static json_t *known;
    const char *object = json_string_value(json_array_get(entry, 0));
    const int64_t address = json_integer_value(json_array_get(entry, 1));
    if (!object)
        return NULL;
    if (!known)
        known = hd_checked(json_object());
    char *key = hd_format("%s %lld", object, (long long)address);
    if (!json_object_get(known, key))
        json_object_set_new(known, key, look_up(object, address));
    const json_t *frames = json_object_get(known, key);
    free(key);
    return frames;
}

json_t *hd_resolve_stack(const json_t *stack)
{
    for (size_t i = 0; i < json_array_size(stack); i++) {
        const json_t *frames = frames_at(json_array_get(stack, i));
        for (size_t j = 0; j < json_array_size(frames); j++) {
            const json_t *frame = json_array_get(frames, j);
            if (!is_library_code(hd_text_of(frame, "file"), hd_text_of(frame, "function")))
                return json_deep_copy(frame);
        }
    }
    return json_deep_copy(json_array_get(frames_at(json_array_get(stack, 0)), 0));
}
