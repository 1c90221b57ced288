#include "ptx/assembler.h"

#include "ptx/ptx.h"
#include "ptx/words.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

/* Names without their dashes. */
static const char with_value[] =
    "gpu-name arch output-file o maxrregcount fmad opt-level O machine m Ofast-compile Ofc "
    "allow-expensive-optimizations def-load-cache dlcm def-store-cache dscm force-load-cache flcm "
    "force-store-cache fscm device-function-maxrregcount func-maxrregcount device-stack-protector "
    "minnctapersm position-independent-code pic register-usage-level regUsageLevel split-compile "
    "regAllocOptLevel entry e";
static const char without_effect[] =
    "O0 O1 O2 O3 m64 device-debug g generate-line-info lineinfo suppress-debug-info "
    "disable-warnings w warning-as-error Werror warn-on-spills warn-spills "
    "warn-on-local-memory-usage warn-lmem-usage warn-on-double-precision-use warn-double-usage "
    "dont-merge-basicblocks no-bb-merge return-at-end ret-end preserve-relocs "
    "disable-optimizer-constants disable-optimizer-consts extensible-whole-program ewp";
/* To pass over one of these would give a wrong module, or lose a check. */
static const char refused[] = "options-file optf input-as-string ias maxntid sanitize "
                              "override-directive-values legacy-bar-warp-wide-behavior";

typedef struct option {
    const char *name;
    size_t length;
} option;

static bool is_among(option given, const char *names)
{
    return hd_ptx_has_word(names, given.name, given.length);
}

static bool read_register_limit(const char *value, uint32_t *limit)
{
    char *end;
    const unsigned long number = strtoul(value, &end, 10);
    *limit = (uint32_t)HD_MIN(number, UINT16_MAX);
    return (*value >= '0' && *value <= '9' && !*end) || !strcmp(value, "archmax") ||
           !strcmp(value, "archmin");
}

static bool take_value(hd_ptx_assembly *assembly, option given, const char *value)
{
    if (is_among(given, "gpu-name arch")) {
        assembly->target = hd_sm_named(value, strlen(value));
        return assembly->target.architecture && hd_sm_has_reach(assembly->target);
    }
    if (is_among(given, "fmad")) {
        assembly->forbids_fusing = !strcmp(value, "false") || !strcmp(value, "0");
        return assembly->forbids_fusing || !strcmp(value, "true") || !strcmp(value, "1");
    }
    if (is_among(given, "maxrregcount"))
        return read_register_limit(value, &assembly->max_registers);
    if (is_among(given, "machine m"))
        return !strcmp(value, "64");
    if (is_among(given, "output-file o"))
        assembly->output = value;
    return *value;
}

static bool take_flag(hd_ptx_assembly *assembly, option given)
{
    bool *flag = is_among(given, "compile-only c") ? &assembly->is_relocatable
                 : is_among(given, "verbose v")    ? &assembly->is_verbose
                 : is_among(given, "version V")    ? &assembly->asks_for_version
                 : is_among(given, "help h")       ? &assembly->asks_for_help
                                                   : NULL;
    if (flag)
        *flag = true;
    return flag || is_among(given, without_effect);
}

bool hd_ptx_read_assembly_options(hd_ptx_assembly *assembly, const char *const *words, size_t count,
                                  hd_text *log)
{
    for (size_t i = 0; i < count; i++) {
        const char *word = words[i], *name = word + strspn(word, "-");
        const option given = {name, strcspn(name, "=")};
        if (!*word)
            continue;
        if (name == word || !*name) {
            if (assembly->input) {
                hd_text_printf(log, "error: '%s' would be a second input, after '%s'\n", word,
                               assembly->input);
                return false;
            }
            assembly->input = word;
        } else if (is_among(given, with_value)) {
            const char *value = name[given.length] ? name + given.length + 1
                                : i + 1 < count    ? words[++i]
                                                   : "";
            if (!take_value(assembly, given, value)) {
                hd_text_printf(log, "error: '%s' is not a value for the option '%.*s'\n", value,
                               (int)given.length, name);
                return false;
            }
        } else if (is_among(given, refused)) {
            hd_text_printf(log, "error: Heddle does not support the option '%s'\n", word);
            return false;
        } else if (!take_flag(assembly, given)) {
            hd_text_printf(log, "warning: the unknown option '%s' is ignored\n", word);
        }
    }
    return true;
}

heddle_status hd_ptx_apply_assembly_options(const hd_ptx_assembly *assembly, hd_text *ptx,
                                            hd_text *log)
{
    /* Lowering fuses nothing in a module that is for debugging. */
    if (assembly->forbids_fusing)
        hd_text_puts(ptx, "\n.target debug\n");
    return ptx->failed ? CUDA_ERROR_OUT_OF_MEMORY
                       : hd_ptx_limit_registers(ptx, assembly->max_registers, log);
}
