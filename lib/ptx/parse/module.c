/* A module: its header and its top-level statements. */
#include "ptx/parse/parser.h"

#include "ptx/extract.h"
#include "ptx/parse/entry.h"
#include "util/alloc.h"

#include <cuda.h>
#include <fenv.h>
#include <stdlib.h>

enum { LATEST_MAJOR_VERSION = 9 };

static void parse_version(hd_ptx_parser *p)
{
    if (!hd_ptx_accept_directive(p, "version"))
        hd_ptx_reject_token(p, ".version, which starts every PTX module");
    const hd_ptx_token *token = &p->token;
    size_t major_digits = token->kind == HD_TOKEN_NUMBER ? strspn(token->text, "0123456789") : 0;
    if (!major_digits || token->text[major_digits] != '.' || token->length == major_digits + 1)
        hd_ptx_reject_token(p, "a version such as 8.5");
    unsigned long major = strtoul(token->text, NULL, 10);
    unsigned long minor = strtoul(token->text + major_digits + 1, NULL, 10);
    if (major > LATEST_MAJOR_VERSION || minor > 9) {
        p->status = CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
        hd_ptx_reject(p, "Heddle reads PTX up to version %d.x", LATEST_MAJOR_VERSION);
    }
    p->module->contents.version = (uint32_t)(major * 10 + minor);
    hd_ptx_advance(p);
}

void hd_ptx_add_target(hd_arena *arena, hd_ptx_targets *targets, hd_sm target)
{
    for (uint32_t i = 0; i < targets->count; i++) {
        hd_sm *known = &targets->items[i];
        if (hd_sm_includes(target, *known))
            *known = target;
        if (hd_sm_includes(*known, target))
            return;
    }
    HD_PUSH(arena, *targets, target);
}

static void add_target(hd_ptx_parser *p, hd_sm target)
{
    hd_ptx_module *module = p->module;
    hd_ptx_contents *contents = &module->contents;
    hd_ptx_check_version(p, target);
    if (hd_sm_is_above(target, (hd_sm){contents->target, contents->target_reach})) {
        contents->target = target.architecture;
        contents->target_reach = target.reach;
    }
    hd_ptx_add_target(p->arena, &module->targets, target);
}

/* Old compilers wrote that option into every module for the first GPUs, doubles or not. */
void hd_ptx_check_type(hd_ptx_parser *p, hd_ptx_type type)
{
    if (type == HD_PTX_F64 && p->module->maps_doubles)
        hd_ptx_reject(p, "Heddle does not support map_f64_to_f32 in a module that has doubles");
}

static void parse_target(hd_ptx_parser *p)
{
    hd_ptx_contents *contents = &p->module->contents;
    do {
        hd_ptx_token name = hd_ptx_expect_name(p);
        const hd_sm target = hd_sm_named(name.text, name.length);
        if (target.architecture && hd_sm_has_reach(target))
            add_target(p, target);
        else if (hd_ptx_token_is(&name, HD_TOKEN_NAME, "debug"))
            p->module->debug = true;
        else if (hd_ptx_token_is(&name, HD_TOKEN_NAME, "map_f64_to_f32"))
            p->module->maps_doubles = true;
        else if (!hd_ptx_has_word("texmode_unified texmode_independent", name.text, name.length))
            hd_ptx_reject(p, "unknown target %.*s", HD_TOKEN_TEXT(name));
    } while (hd_ptx_accept(p, ','));
    if (!contents->target)
        hd_ptx_reject(p, "the target names no architecture");
}

void hd_ptx_parse_definition(hd_ptx_parser *p)
{
    static const hd_ptx_choice linkages[] = {{"extern", HD_PTX_EXTERN},
                                             {"weak", HD_PTX_WEAK},
                                             {"common", HD_PTX_COMMON},
                                             {"visible", HD_PTX_VISIBLE},
                                             {0}};
    int linkage = hd_ptx_directive_choice(p, linkages);
    if (linkage >= 0)
        hd_ptx_advance(p);
    else
        linkage = HD_PTX_PRIVATE;
    if (hd_ptx_at_directive(p, "entry func"))
        hd_ptx_parse_function(p, (hd_ptx_linkage)linkage);
    else if (hd_ptx_at_state_space(p))
        hd_ptx_parse_variables(p, (hd_ptx_linkage)linkage);
    else
        hd_ptx_reject_token(p, "a kernel, function or variable");
}

static void parse_statements(hd_ptx_parser *p)
{
    hd_ptx_advance(p);
    hd_ptx_begin_statement(p);
    parse_version(p);
    hd_ptx_begin_statement(p);
    if (!hd_ptx_accept_directive(p, "target"))
        hd_ptx_reject_token(p, ".target");
    parse_target(p);
    while (hd_ptx_at_directive(p, "target")) {
        hd_ptx_begin_statement(p);
        hd_ptx_advance(p);
        parse_target(p);
    }
    hd_ptx_mark(p, HD_PTX_SPAN_DROP, 0, p->previous_end, NULL, 0);
    while (p->token.kind != HD_TOKEN_END && !p->stops_after_header) {
        hd_ptx_begin_statement(p);
        if (hd_ptx_at_directive(p, "alias"))
            hd_ptx_check_directive(p);
        if (hd_ptx_accept_directive(p, "target")) {
            parse_target(p);
        } else if (hd_ptx_accept_directive(p, "address_size")) {
            if (hd_ptx_parse_count(p, UINT64_MAX, "the address size") != 64)
                hd_ptx_reject(p, "Heddle runs only 64-bit code");
            hd_ptx_mark(p, HD_PTX_SPAN_DROP, p->statement_offset, p->previous_end, NULL, 0);
        } else if (hd_ptx_accept_directive(p, "alias")) {
            hd_ptx_parse_alias(p);
        } else if (!hd_ptx_parse_annotation(p) && !hd_ptx_accept(p, ';')) {
            hd_ptx_parse_definition(p);
        }
    }
}

static void parse_in_both_arenas(void *argument)
{
    hd_ptx_parser *p = argument;
    if (setjmp(p->failure))
        return;
    p->text = p->module->contents.text;
    if (p->index) {
        hd_ptx_parse_slice(p);
        return;
    }
    p->cursor = p->text + (strncmp(p->text, "\xEF\xBB\xBF", 3) ? 0 : 3);
    p->line = 1;
    parse_statements(p);
    if (p->module->is_index && p->cursor != p->text + p->module->contents.length)
        hd_ptx_give_up(p); /* a NUL ended it early */
    if (!p->outline && !p->stops_after_header)
        hd_ptx_finish_module(p);
}

static void parse_in_module_arena(void *argument)
{
    hd_ptx_parser *p = argument;
    if (!hd_arena_try(&p->scratch, parse_in_both_arenas, p))
        p->status = CUDA_ERROR_OUT_OF_MEMORY;
}

static heddle_status run_parser(hd_ptx_parser *p)
{
    p->module->globals.arena = p->module->files.arena = p->arena = &p->module->arena;
    p->names.arena = p->ranges.arena = p->labels.arena = &p->scratch;
    p->mnemonics.arena = p->origins.arena = &p->scratch;
    /* A literal's value must not depend on the host's rounding mode. */
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    if (!hd_arena_try(p->arena, parse_in_module_arena, p))
        p->status = CUDA_ERROR_OUT_OF_MEMORY;
    fesetenv(&host);
    hd_arena_free(&p->scratch);
    return p->status;
}

static heddle_status parse(hd_ptx_parser *p, const char *text, size_t length, bool as_index,
                           hd_ptx_module **module)
{
    heddle_status status = CUDA_ERROR_OUT_OF_MEMORY;
    if ((p->module = hd_malloc(sizeof *p->module))) {
        *p->module = (hd_ptx_module){.contents = {.text = text, .length = length},
                                     .is_index = as_index,
                                     .lock = PTHREAD_MUTEX_INITIALIZER};
        status = run_parser(p);
    }
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        hd_text_puts(p->log, "error: out of memory while parsing PTX\n");
    if (status)
        hd_ptx_free(p->module);
    *module = status ? NULL : p->module;
    return status;
}

heddle_status hd_ptx_parse_in_place(const char *text, size_t length, hd_ptx_module **module,
                                    hd_text *log)
{
    return parse(&(hd_ptx_parser){.log = log}, text, length, false, module);
}

heddle_status hd_ptx_parse_header(const char *text, size_t length, hd_ptx_module **header,
                                  hd_text *log)
{
    return parse(&(hd_ptx_parser){.stops_after_header = true, .log = log}, text, length, false,
                 header);
}

heddle_status hd_ptx_parse_index(const char *text, size_t length, hd_ptx_module **index)
{
    return length > HD_PTX_MAX_TEXT_BYTES ? CUDA_ERROR_NOT_SUPPORTED
                                          : parse(&(hd_ptx_parser){0}, text, length, true, index);
}

heddle_status hd_ptx_parse_kernel(const hd_ptx_module *index, const char *text, const char *name,
                                  hd_ptx_module **slice, hd_text *log)
{
    return parse(&(hd_ptx_parser){.index = index, .kernel_name = name, .log = log}, text,
                 index->contents.length, false, slice);
}

heddle_status hd_ptx_parse_for_linking(const char *text, size_t length, hd_ptx_module **module,
                                       hd_ptx_outline *outline, hd_text *log)
{
    *module = NULL;
    hd_ptx_found_text copy = {.text = text, .length = length};
    heddle_status status = hd_ptx_own_source(&copy, log);
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        hd_text_puts(log, "error: out of memory while parsing PTX\n");
    else if (!status)
        status = parse(&(hd_ptx_parser){.outline = outline, .log = log}, copy.text, copy.length,
                       false, module);
    if (status)
        hd_text_free(&copy.storage);
    else
        (*module)->own_text = copy.storage.data;
    return status;
}

heddle_status hd_ptx_parse(const char *text, size_t length, hd_ptx_module **module, hd_text *log)
{
    return hd_ptx_parse_for_linking(text, length, module, NULL, log);
}

void hd_ptx_free(hd_ptx_module *module)
{
    if (!module)
        return;
    hd_ptx_free(module->whole);
    hd_ptx_unpacked_free(module->unpacked);
    hd_arena_free(&module->arena);
    free(module->own_text);
    free(module);
}

const hd_ptx_contents *hd_ptx_describe(const hd_ptx_module *module)
{
    return &module->contents;
}

const hd_ptx_kernel *hd_ptx_find_kernel(const hd_ptx_module *module, const char *name)
{
    const hd_ptx_symbol *symbol = hd_map_get_text(&module->globals, name, strlen(name));
    return symbol && symbol->kind == HD_PTX_KERNEL && symbol->defined
               ? &module->contents.kernels[symbol->offset]
               : NULL;
}
