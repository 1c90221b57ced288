#include "nvjitlink/link.h"
#include "ptx/words.h"
#include "util/alloc.h"

/* These tune machine code, or the compiling of LTO IR. */
static const char without_effect[] =
    "-time -O0 -O3 -Ofc -g -lineinfo -ftz -prec-div -prec-sqrt -fma -kernels-used -variables-used "
    "-optimize-unused-variables -Xnvvm -nvvm-latest -split-compile -split-compile-extended "
    "-jump-table-density -no-cache -device-stack-protector";

static nvJitLinkResult refuse(hd_jitlink *link, nvJitLinkResult result, const char *problem,
                              const char *subject)
{
    hd_text_printf(&link->errors, "error: %s%s\n", problem, subject);
    return result;
}

/* An option of ptxas may have its value in the next word, so they are all read together. */
static bool read_for_assembler(hd_jitlink *link, hd_text *line)
{
    const char **words = hd_calloc(line->length + 1, sizeof *words);
    size_t count = 0;
    for (char *rest = line->data; words && rest;)
        words[count++] = strsep(&rest, " ,");
    hd_text log = {0};
    const bool good =
        words && !line->failed && hd_ptx_read_assembly_options(&link->assembly, words, count, &log);
    hd_text_puts(good ? &link->information : &link->errors, hd_text_string(&log));
    link->assembly.input = link->assembly.output = NULL;
    hd_text_free(&log);
    free((void *)words);
    return good;
}

nvJitLinkResult hd_jitlink_read_options(hd_jitlink *link, const char *const *options, size_t count)
{
    const char *architecture = NULL, *unknown = NULL;
    bool optimizes = false;
    hd_text for_assembler = {0};
    for (size_t i = 0; i < count && !unknown; i++) {
        const char *word = options[i];
        const size_t length = strcspn(word, "=");
        const char *value = word + length + (word[length] == '=');
        if (hd_ptx_has_word("-arch", word, length))
            architecture = value;
        else if (hd_ptx_has_word("-maxrregcount", word, length))
            hd_text_printf(&for_assembler, " %s", word);
        else if (hd_ptx_has_word("-Xptxas", word, length))
            hd_text_printf(&for_assembler, " %s", value);
        else if (!strcmp(word, "-lto"))
            optimizes = true;
        else if (!strcmp(word, "-ptx"))
            link->gives_ptx = true;
        else if (!strcmp(word, "-verbose"))
            link->is_verbose = true;
        else if (!hd_ptx_has_word(without_effect, word, length))
            unknown = word;
    }
    const bool assembles = read_for_assembler(link, &for_assembler);
    hd_text_free(&for_assembler);
    if (unknown)
        return refuse(link, NVJITLINK_ERROR_UNRECOGNIZED_OPTION, "unrecognized option ", unknown);
    if (!assembles)
        return NVJITLINK_ERROR_UNRECOGNIZED_OPTION;
    if (!architecture)
        return refuse(link, NVJITLINK_ERROR_MISSING_ARCH, "an option must be ", "-arch=sm_NN");
    const hd_sm target = hd_sm_named(architecture, strlen(architecture));
    if (!target.architecture || !hd_sm_has_reach(target))
        return refuse(link, NVJITLINK_ERROR_UNRECOGNIZED_OPTION,
                      "unrecognized option -arch=", architecture);
    if (link->gives_ptx && !optimizes)
        return refuse(link, NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS, "-ptx needs ", "-lto");
    if (!link->gives_ptx && strncmp(architecture, "sm_", strlen("sm_")) != 0)
        return refuse(link, NVJITLINK_ERROR_INCOMPATIBLE_OPTIONS,
                      "-ptx is needed with -arch=", architecture);
    link->inputs.architecture = target.architecture;
    return NVJITLINK_SUCCESS;
}
