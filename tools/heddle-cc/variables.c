/* The token pass's edits to declarations of __device__, __constant__ and __managed__ variables. */
#include "tools/heddle-cc/rewrite.h"

/* The namespaces around `token`, as "a::b::". An unnamed one has the name that it is mangled by. */
static const char *namespace_prefix(const hd_cc_token *token)
{
    const char *prefix = "";
    for (hd_cc_token *body = token->parent; body; body = body->parent) {
        hd_cc_token *keyword = hd_cc_statement_start(body);
        keyword += hd_cc_token_is(keyword, "inline");
        if (!hd_cc_token_is(keyword, "namespace"))
            continue;
        if (keyword + 1 == body)
            prefix = HD_CC_FORMAT("_GLOBAL__N_1::%s", prefix);
        for (hd_cc_token *name = body - 1; name > keyword; name--)
            if (name->kind == HD_CC_TOKEN_NAME && name->parent == body->parent &&
                !HD_CC_TOKEN_IN(name, "__attribute__", "inline"))
                prefix = HD_CC_FORMAT("%s::%s", hd_cc_spell(name, name + 1), prefix);
    }
    return prefix;
}

/* Records every name that the declaration could be declaring. The extra ones are types, which
 * match no variable. */
static void record_names(hd_cc_list *names, hd_cc_token *attribute)
{
    const char *prefix = namespace_prefix(attribute);
    const hd_cc_token *end = hd_cc_statement_end(attribute);
    bool in_initializer = false;
    for (hd_cc_token *token = attribute; token < end;) {
        if (HD_CC_TOKEN_IN(token, "=", ","))
            in_initializer = *token->text == '=';
        if (token->kind == HD_CC_TOKEN_NAME && !in_initializer) {
            const hd_cc_token *first = token;
            while (hd_cc_token_is(first - 1, "::") && first[-2].kind == HD_CC_TOKEN_NAME)
                first -= 2;
            HD_CC_ADD(names, HD_CC_FORMAT("%s%s", prefix, hd_cc_spell(first, token + 1)));
        }
        bool nested_declarator = hd_cc_token_is(token, "(") && hd_cc_token_is(token + 1, "*");
        token = nested_declarator ? token + 1 : hd_cc_next(token);
    }
}

/* The next token of a declaration's own, past template arguments and those of an attribute. */
static hd_cc_token *next_in_head(hd_cc_token *token)
{
    hd_cc_token *close = hd_cc_token_is(token, "<") ? hd_cc_closing_angle(token) : NULL;
    if (HD_CC_TOKEN_IN(token, "__attribute__", "alignas", "decltype") && token[1].partner)
        token++;
    return hd_cc_next(close ? close : token);
}

/* Where the first variable's initializer begins, or null. One in parentheses is not found. */
static hd_cc_token *find_initializer(hd_cc_token *attribute)
{
    for (hd_cc_token *token = hd_cc_statement_start(attribute);
         token->kind != HD_CC_TOKEN_EDGE && token->parent == attribute->parent &&
         !HD_CC_TOKEN_IN(token, "(", ",", ";", "operator");
         token = next_in_head(token))
        if (hd_cc_token_is(token, "=") || (hd_cc_token_is(token, "{") && token->partner &&
                                           HD_CC_TOKEN_IN(token->partner + 1, ";", ",")))
            return token > attribute ? token : NULL;
    return NULL;
}

/* Whether every variable of the declaration is itself const. */
static bool declares_constants(hd_cc_token *start, hd_cc_token *initializer)
{
    bool constant = false, indirect = false;
    for (hd_cc_token *token = start; token < initializer; token = next_in_head(token)) {
        if (hd_cc_token_is(token, "constexpr"))
            return true;
        bool pointer = HD_CC_TOKEN_IN(token, "*", "&");
        constant = hd_cc_token_is(token, "const") || (constant && !pointer);
        indirect |= pointer;
    }
    const hd_cc_token *end = hd_cc_statement_end(initializer);
    for (hd_cc_token *token = initializer; constant && token < end; token = hd_cc_next(token))
        constant = !hd_cc_token_is(token, ",") || (!indirect && token[1].kind == HD_CC_TOKEN_NAME);
    return constant;
}

/* clang does not register a definition that says `extern`, so a declaration says it instead. */
static void declare_apart(hd_cc_token *start, hd_cc_token *initializer)
{
    if (!hd_cc_token_is(start, "extern") || start[1].kind == HD_CC_TOKEN_LITERAL ||
        start->replacement)
        return;
    const hd_cc_token *end = hd_cc_statement_end(initializer);
    for (hd_cc_token *token = start; token < end; token = next_in_head(token))
        if (hd_cc_token_is(token, ",") ||
            (token < initializer && HD_CC_TOKEN_IN(token, "auto", "constexpr", "{")))
            return; /* these cannot be declared apart */
    hd_text head = {0};
    for (const hd_cc_token *token = start; token < initializer; token++)
        hd_text_printf(&head, "%s ",
                       token->replacement ? token->replacement : hd_cc_spell(token, token + 1));
    start->replacement = HD_CC_FORMAT("%s;", hd_cc_finish(&head));
}

void hd_cc_rewrite_variable(hd_cc_rewrite *rewrite, hd_cc_token *attribute)
{
    if (hd_cc_is_attribute(attribute, "managed")) {
        record_names(&rewrite->managed, attribute);
        attribute[3].replacement = "device";
        return;
    }
    hd_cc_token *start = hd_cc_statement_start(attribute);
    hd_cc_token *initializer = find_initializer(attribute);
    if (hd_cc_is_attribute(attribute, "constant")) {
        record_names(&rewrite->constants, attribute);
        if (!initializer || !declares_constants(start, initializer))
            record_names(&rewrite->settable, attribute);
    }
    if (!initializer)
        return;
    /* clang takes a const variable for __constant__ anyway. Unless it is told so, it overlooks the
     * host's uses of it as a symbol. */
    if (hd_cc_is_attribute(attribute, "device") && declares_constants(start, initializer))
        attribute[3].replacement = "device, constant";
    if (!hd_cc_find_attribute(start, initializer, "managed"))
        declare_apart(start, initializer);
}
