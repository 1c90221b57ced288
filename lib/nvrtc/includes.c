/* A program's own headers come before any file of the same name. Putting their folder first on the
 * path would do that for the system's headers too, which include names such as <features.h>. So the
 * program's #include lines are pointed at them instead. */
#include "nvrtc/program.h"
#include "util/system.h"

#include <string.h>
#include <unistd.h>

/* Programs bring stand-ins for these, since NVIDIA's compiler has none. They would clash with the
 * real ones, so they serve only where those are absent. */
bool hd_rtc_is_standard_header(hd_arena *arena, const char *name)
{
    static const char c_headers[] =
        " assert.h complex.h ctype.h errno.h fenv.h float.h inttypes.h iso646.h limits.h locale.h"
        " math.h setjmp.h signal.h stdalign.h stdarg.h stdatomic.h stdbool.h stddef.h stdint.h"
        " stdio.h stdlib.h string.h sys/types.h tgmath.h time.h uchar.h wchar.h wctype.h ";
    return !strchr(name, '.') || strstr(c_headers, hd_arena_printf(arena, " %s ", name)) ||
           !access(hd_arena_printf(arena, "%s/include/heddle/%s", hd_install_prefix(), name), F_OK);
}

/* Where the name starts, if the line is an #include; or null. */
static const char *included_name(const char *line)
{
    line += strspn(line, " \t");
    if (*line++ != '#')
        return NULL;
    line += strspn(line, " \t");
    if (strncmp(line, "include", strlen("include")) != 0)
        return NULL;
    line += strlen("include");
    line += strspn(line, " \t");
    return *line == '<' || *line == '"' ? line + 1 : NULL;
}

static bool is_own(hd_rtc_program *program, const char *name, size_t length)
{
    for (uint32_t i = 0; i < program->headers.count; i++) {
        const char *own = program->headers.items[i].name;
        if (!strncmp(own, name, length) && !own[length])
            return !hd_rtc_is_standard_header(&program->arena, own);
    }
    return false;
}

const char *hd_rtc_redirect_includes(hd_rtc_program *program, const char *text, const char *folder)
{
    HD_VECTOR(const char *) names = {0};
    for (const char *line = text; line; line = strchr(line, '\n')) {
        line += *line == '\n';
        const char *name = included_name(line);
        if (name && is_own(program, name, strcspn(name, ">\"\n")))
            HD_PUSH(&program->arena, names, name);
    }
    char *result =
        HD_NEW_ARRAY(&program->arena, char, strlen(text) + names.count * strlen(folder) + 1);
    char *end = result;
    for (uint32_t i = 0; i < names.count; i++) {
        end = stpcpy(mempcpy(end, text, (size_t)(names.items[i] - text)), folder);
        text = names.items[i];
    }
    memcpy(end, text, strlen(text) + 1);
    return result;
}

void hd_rtc_log_missing_header(hd_rtc_program *program, const char *messages)
{
    /* FILE:LINE:COLUMN: fatal error: 'NAME' file not found */
    static const char before[] = ": fatal error: '";
    const char *error = strstr(messages, before);
    const char *end = error ? strstr(error, HD_RTC_NOT_FOUND) : NULL;
    if (!end)
        return;
    const char *name = error + strlen(before);
    const char *newline = memrchr(messages, '\n', (size_t)(error - messages));
    const char *file = newline ? newline + 1 : messages;
    const char *column = memrchr(file, ':', (size_t)(error - file));
    const char *line = column ? memrchr(file, ':', (size_t)(column - file)) : NULL;
    if (line)
        hd_text_printf(&program->log, "%.*s(%.*s): error: could not open source file \"%.*s\"\n",
                       (int)(line - file), file, (int)(column - line - 1), line + 1,
                       (int)(end - name), name);
}
