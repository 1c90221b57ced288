/* Launches. clang wants <<< and >>> unbroken, and refuses them in device code, where they become
 * calls of the templates in heddle/device/launch.h. */
#include "tools/heddle-cc/rewrite.h"

#define CHILD "::__heddle::__child"

static bool is_triple(const hd_cc_token *token, const char *angle)
{
    return hd_cc_token_is(token, angle) && hd_cc_token_is(token + 1, angle) &&
           hd_cc_token_is(token + 2, angle);
}

static hd_cc_token *find_close(hd_cc_token *open)
{
    const hd_cc_token *end = hd_cc_statement_end(open);
    for (hd_cc_token *token = open + 3; token < end; token = hd_cc_next(token))
        if (is_triple(token, ">") && hd_cc_token_is(token + 3, "(") && token[3].partner)
            return token;
    return NULL;
}

/* The first token of the kernel's name before `open`, or `open` if the kernel is an expression. */
static hd_cc_token *kernel_name(hd_cc_token *open)
{
    hd_cc_token *name = open - 1;
    if (hd_cc_token_is(name, ">") && hd_cc_opening_angle(name))
        name = hd_cc_opening_angle(name) - 1;
    return name->kind == HD_CC_TOKEN_NAME ? hd_cc_qualified_start(name) : open;
}

static void join_triple(hd_cc_token *first)
{
    first[1].joined = first[2].joined = true;
}

static void replace_triple(hd_cc_token *first, const char *text)
{
    hd_cc_erase(first, first + 3);
    first->replacement = text;
}

void hd_cc_rewrite_launch(const hd_cc_rewrite *rewrite, hd_cc_token *open)
{
    if (!is_triple(open, "<") || hd_cc_token_is(open - 1, "operator"))
        return;
    hd_cc_token *close = find_close(open);
    if (!close)
        return;
    join_triple(open);
    join_triple(close);

    hd_cc_side side = hd_cc_side_at(open);
    hd_cc_token *name = kernel_name(open);
    bool from_device = side == HD_CC_DEVICE ||
                       (side == HD_CC_BOTH && rewrite->for_device && rewrite->separate_compilation);
    if (!from_device || name == open)
        return;
    name->before = HD_CC_FORMAT(CHILD "<decltype(&%s), &", hd_cc_spell(name, open));
    replace_triple(open, " >(");
    replace_triple(close, ")");
}

bool hd_cc_deduce_launch(hd_cc_token *token)
{
    const hd_cc_token *end = hd_cc_statement_end(token);
    hd_cc_token *open = token;
    while (open < end && !is_triple(open, "<"))
        open = hd_cc_next(open);
    hd_cc_token *name = open < end ? kernel_name(open) : NULL;
    if (!name || name > token || !name->before || !hd_cc_after(name->before, CHILD))
        return false;
    hd_cc_token *arguments = find_close(open) + 3;
    name->before = HD_CC_FORMAT("decltype(::__heddle::__argument_types%s)::template __child<",
                                hd_cc_spell(arguments, arguments->partner + 1));
    return true;
}
