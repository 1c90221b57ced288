/* Heddle's headers define thousands of small functions, and parsing them would take longer than
 * all the rest of a small compilation. So those that nothing names are erased first. */
#include "tools/heddle-cc/rewrite.h"
#include "util/map.h"

typedef struct function {
    hd_cc_token *first, *end;
    struct function *namesake;
    bool named;
} function;

typedef struct pruner {
    hd_map by_name;
    HD_VECTOR(function *) functions;
    HD_VECTOR(function) kept; /* stretches of tokens whose names are yet to be followed */
} pruner;

static hd_cc_token *past_angles(hd_cc_token *token)
{
    hd_cc_token *close = hd_cc_token_is(token, "<") ? hd_cc_closing_angle(token) : NULL;
    return hd_cc_next(close ? close : token);
}

/* The name of the function that `first` begins to declare; null for anything else, and for an
 * operator or a member, which can be used without being named. */
static hd_cc_token *function_name(hd_cc_token *first)
{
    for (hd_cc_token *token = first; token->kind != HD_CC_TOKEN_EDGE; token = past_angles(token)) {
        if (HD_CC_TOKEN_IN(token, ";", "{", "=", "operator", "typedef", "struct", "class", "enum"))
            break;
        hd_cc_token *name = token - 1;
        if (hd_cc_token_is(token, "(") && !HD_CC_TOKEN_IN(name, "__attribute__", "decltype"))
            return name->kind == HD_CC_TOKEN_NAME && !hd_cc_token_is(name - 1, "::") ? name : NULL;
    }
    return NULL;
}

/* Just past the next semicolon or body. A block of `extern` is entered instead. */
static hd_cc_token *stretch_end(hd_cc_token *token)
{
    if (token->kind == HD_CC_TOKEN_PRAGMA || hd_cc_token_is(token, "}"))
        return token + 1;
    if (hd_cc_token_is(token, "extern") && token[1].kind == HD_CC_TOKEN_LITERAL &&
        hd_cc_token_is(token + 2, "{"))
        return token + 3;
    while (token->kind != HD_CC_TOKEN_EDGE && !HD_CC_TOKEN_IN(token, ";", "{"))
        token = hd_cc_next(token);
    return token->kind == HD_CC_TOKEN_EDGE ? token : hd_cc_next(token);
}

static void find_functions(pruner *p, const hd_cc_source *source)
{
    for (hd_cc_token *first = source->first, *end; first < source->end; first = end) {
        end = stretch_end(first);
        const hd_cc_token *name = first->is_heddles ? function_name(first) : NULL;
        if (!name || name >= end) {
            HD_PUSH(&hd_cc_arena, p->kept, ((function){.first = first, .end = end}));
            continue;
        }
        function *found = HD_NEW(&hd_cc_arena, function);
        *found = (function){first, end, hd_map_get_text(&p->by_name, name->text, name->length), 0};
        hd_map_put_text(&p->by_name, name->text, name->length, found);
        HD_PUSH(&hd_cc_arena, p->functions, found);
    }
}

void hd_cc_prune_functions(const hd_cc_source *source)
{
    pruner p = {.by_name = {.arena = &hd_cc_arena}};
    find_functions(&p, source);
    while (p.kept.count) {
        const function stretch = p.kept.items[--p.kept.count];
        for (const hd_cc_token *token = stretch.first; token < stretch.end; token++) {
            if (token->kind != HD_CC_TOKEN_NAME)
                continue;
            /* A builtin may have been turned into the function of that name. */
            const char *name = token->replacement ? hd_cc_after(token->text, HD_CC_BUILTIN) : NULL;
            name = name ? name : token->text;
            const size_t length = (size_t)(token->text + token->length - name);
            for (function *f = hd_map_get_text(&p.by_name, name, length); f && !f->named;
                 f = f->namesake) {
                f->named = true;
                HD_PUSH(&hd_cc_arena, p.kept, *f);
            }
        }
    }
    for (uint32_t i = 0; i < p.functions.count; i++) {
        const function *f = p.functions.items[i];
        for (hd_cc_token *token = f->first; !f->named && token < f->end; token++) {
            token->before = token->after = NULL;
            token->replacement = "";
        }
    }
}
