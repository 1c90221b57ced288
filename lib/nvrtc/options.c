#include "nvrtc/program.h"

#include <string.h>

/* Names without their dashes, between spaces. */
static const char shared_with_nvcc[] =
    " gpu-architecture arch relocatable-device-code rdc device-debug G generate-line-info lineinfo"
    " maxrregcount ftz prec-sqrt prec-div fmad use_fast_math undefine-macro"
    " include-path std disable-warnings w ptxas-options Xptxas ";
static const char without_effect[] =
    " device-w dw extensible-whole-program ewp dopt Ofast-compile Ofc extra-device-vectorization"
    " modify-stack-limit gen-opt-lto jump-table-density jtd no-cache frandom-seed"
    " no-source-include restrict"
    " device-float128 optimization-info opt-info display-error-number err-no"
    " no-display-error-number no-err-no diag-error diag-suppress diag-warn brief-diagnostics"
    " brief-diag time split-compile minimal device-stack-protector fdevice-time-trace"
    " fdevice-syntax-only warning-as-error Werror Wno-deprecated-gpu-targets pch create-pch use-pch"
    " pch-dir pch-verbose pch-messages instantiate-templates-in-pch ";

static bool is_listed(hd_arena *arena, const char *name, const char *list)
{
    return strstr(list, hd_arena_printf(arena, " %s ", name));
}

/* For nvcc, a comma would start another macro. */
static const char *macro_word(hd_arena *arena, const char *definition)
{
    char *word = HD_NEW_ARRAY(arena, char, sizeof "-D=" + 2 * strlen(definition));
    for (char *end = stpcpy(word, "-D="); *definition; *end++ = *definition++)
        if (*definition == ',')
            *end++ = '\\';
    return word;
}

/* The macro by which an option reaches the headers: empty if this value needs none, and null if
 * the option is of another kind. */
static const char *implied_macro(const char *name, const char *value)
{
    const bool off = strcmp(value, "false") == 0;
    if (strcmp(name, "builtin-move-forward") == 0)
        return off ? "__HEDDLE_NO_MOVE_FORWARD__" : "";
    if (strcmp(name, "builtin-initializer-list") == 0)
        return off ? "__HEDDLE_NO_INITIALIZER_LIST__" : "";
    return strcmp(name, "device-int128") == 0 ? "__CUDACC_RTC_INT128__" : NULL;
}

bool hd_rtc_parse_options(hd_rtc_program *program, int count, const char *const *given,
                          hd_rtc_options *options)
{
    hd_arena *arena = &program->arena;
    program->for_lto = false;
    for (int i = 0; i < count; i++) {
        const char *word = given[i] + strspn(given[i], " "), *start = word + strspn(word, "-");
        if (!*word)
            continue;
        bool joined = start == word + 1 && *start && strchr("DUI", *start);
        size_t length = joined ? 1 : strcspn(start, "= ");
        const char *name = start == word ? "?" : hd_arena_strndup(arena, start, length);
        const char *value = start + length + strspn(start + length, "= ");
        if (!*value && i + 1 < count && *given[i + 1] && *given[i + 1] != '-')
            value = given[++i];

        const char *macro =
            is_listed(arena, name, " D define-macro ") ? value : implied_macro(name, value);
        if (macro) {
            if (*macro)
                HD_PUSH(arena, options->words, macro_word(arena, macro));
        } else if (is_listed(arena, name, " pre-include include ")) {
            HD_PUSH(arena, options->first_headers, value);
        } else if (joined || is_listed(arena, name, shared_with_nvcc)) {
            HD_PUSH(arena, options->words,
                    hd_arena_printf(arena, "-%s%s%s", name, *value ? "=" : "", value));
        } else if (is_listed(arena, name, " device-c dc ")) {
            HD_PUSH(arena, options->words, "-rdc=true");
        } else if (is_listed(arena, name, " dlink-time-opt dlto ")) {
            HD_PUSH(arena, options->words, "-rdc=true");
            program->for_lto = true;
        } else if (is_listed(arena, name, " device-as-default-execution-space default-device ")) {
            options->device_by_default = true;
            HD_PUSH(arena, options->words, "-D__HEDDLE_DEVICE_BY_DEFAULT__");
        } else if (!is_listed(arena, name, without_effect)) {
            bool known = strcmp(name, "optix-ir") == 0;
            hd_text_printf(&program->log, "nvrtc: error: %s option '%s'%s\n",
                           known ? "unsupported" : "unknown", word,
                           known ? "; Heddle makes only PTX" : "");
            return false;
        }
    }
    return true;
}
