#include "tools/heddle-cc/tokens.h"

#include "tools/heddle-cc/toolkit.h"

#include <ctype.h>
#include <string.h>

static bool is_name_character(char c)
{
    return isalnum((uint8_t)c) || c == '_' || c == '$' || (uint8_t)c >= 0x80;
}

static const char *skip_quoted(const char *at)
{
    char quote = *at++;
    for (; *at && *at != quote && *at != '\n'; at++)
        if (*at == '\\' && at[1])
            at++;
    return *at == quote ? at + 1 : at;
}

static const char *skip_raw_string(const char *quote)
{
    const char *open = strchrnul(quote, '(');
    const char *closer = HD_CC_FORMAT(")%s\"", hd_cc_slice(quote + 1, open));
    const char *close = strstr(open, closer);
    return close ? close + strlen(closer) : skip_quoted(quote);
}

static const char *skip_number(const char *at)
{
    while (is_name_character(*at) || *at == '.' || (*at == '\'' && is_name_character(at[1])) ||
           ((*at == '+' || *at == '-') && strchr("eEpP", at[-1])))
        at++;
    return at;
}

/* Returns the end of the token that starts at `at`. */
static const char *scan(const char *at, hd_cc_token_kind *kind)
{
    const char *end = at;
    *kind = HD_CC_TOKEN_LITERAL;
    if (isdigit((uint8_t)*at) || (*at == '.' && isdigit((uint8_t)at[1])))
        return skip_number(at);
    if (*at == '"' || *at == '\'')
        return skip_quoted(at);
    while (is_name_character(*end))
        end++;
    if (end == at) {
        *kind = HD_CC_TOKEN_PUNCTUATOR;
        return at + (hd_cc_after(at, "::") || hd_cc_after(at, "->") ? 2 : 1);
    }
    if (*end == '"' && HD_CC_IS_ANY(hd_cc_slice(at, end), "R", "LR", "uR", "UR", "u8R"))
        return skip_raw_string(end);
    *kind = HD_CC_TOKEN_NAME;
    return end;
}

static void match_brackets(const hd_cc_source *source)
{
    hd_cc_token *open = NULL;
    for (hd_cc_token *token = source->first; token < source->end; token++) {
        bool punctuator = token->kind == HD_CC_TOKEN_PUNCTUATOR;
        if (punctuator && open && strchr(")]}", *token->text)) {
            open->partner = token;
            token->partner = open;
            open = open->parent;
        }
        token->parent = open;
        if (punctuator && strchr("([{", *token->text))
            open = token;
    }
}

hd_cc_source hd_cc_tokenize(const char *text)
{
    HD_VECTOR(hd_cc_token) tokens = {0};
    const char *at = text, *heddles_file = HD_CC_FORMAT("\"%s/", hd_cc_include_folder());
    bool is_heddles = false;
    HD_PUSH(&hd_cc_arena, tokens, (hd_cc_token){.text = text});
    while (*(at += strspn(at, " \t\r\n\f\v"))) {
        hd_cc_token_kind kind = HD_CC_TOKEN_PRAGMA;
        bool directive = *at == '#' && (at == text || at[-1] == '\n');
        const char *end = directive ? strchrnul(at, '\n') : scan(at, &kind);
        /* Line markers stay in the space between tokens. */
        if (!directive || hd_cc_after(at, "#pragma"))
            HD_PUSH(&hd_cc_arena, tokens,
                    (hd_cc_token){.text = at,
                                  .length = (uint32_t)(end - at),
                                  .kind = kind,
                                  .is_heddles = is_heddles});
        else
            is_heddles = hd_cc_after(at + strspn(at, "# 0123456789"), heddles_file);
        at = end;
    }
    HD_PUSH(&hd_cc_arena, tokens, (hd_cc_token){.text = at});
    hd_cc_source source = {tokens.items + 1, tokens.items + tokens.count - 1, false};
    match_brackets(&source);
    return source;
}

const char *hd_cc_print_source(const hd_cc_source *source)
{
    hd_text text = {0};
    for (hd_cc_token *token = source->first; token <= source->end; token++) {
        const char *space = token[-1].text + token[-1].length;
        if (!token->joined)
            hd_text_append(&text, space, (size_t)(token->text - space));
        token->offset = text.length;
        if (token->before)
            hd_text_puts(&text, token->before);
        if (token->replacement)
            hd_text_puts(&text, token->replacement);
        else
            hd_text_append(&text, token->text, token->length);
        if (token->after)
            hd_text_puts(&text, token->after);
    }
    return hd_cc_finish(&text);
}

hd_cc_token *hd_cc_token_at(const hd_cc_source *source, size_t offset)
{
    hd_cc_token *low = source->first, *high = source->end;
    while (high - low > 1) {
        hd_cc_token *middle = low + (high - low) / 2;
        *(middle->offset <= offset ? &low : &high) = middle;
    }
    return low;
}

bool hd_cc_token_is(const hd_cc_token *token, const char *text)
{
    return *token->text == *text && strlen(text) == token->length &&
           memcmp(token->text, text, token->length) == 0;
}

bool hd_cc_token_is_any(const hd_cc_token *token, const char *const *texts)
{
    for (; *texts; texts++)
        if (hd_cc_token_is(token, *texts))
            return true;
    return false;
}

const char *hd_cc_spell(const hd_cc_token *first, const hd_cc_token *end)
{
    hd_text text = {0};
    for (const hd_cc_token *token = first; token < end; token++) {
        if (token > first && token[-1].text + token[-1].length != token->text)
            hd_text_puts(&text, " ");
        if (token->kind != HD_CC_TOKEN_PRAGMA)
            hd_text_append(&text, token->text, token->length);
    }
    return hd_cc_finish(&text);
}

void hd_cc_insert_before(hd_cc_token *token, const char *text)
{
    token->before = HD_CC_FORMAT("%s%s", text, token->before ? token->before : "");
}

void hd_cc_insert_after(hd_cc_token *token, const char *text)
{
    token->after = HD_CC_FORMAT("%s%s", token->after ? token->after : "", text);
}

void hd_cc_erase(hd_cc_token *first, const hd_cc_token *end)
{
    for (hd_cc_token *token = first; token < end; token++)
        token->replacement = "";
}

hd_cc_token *hd_cc_next(hd_cc_token *token)
{
    return (token->partner && token->partner > token ? token->partner : token) + 1;
}

hd_cc_token *hd_cc_previous(hd_cc_token *token)
{
    token--;
    return token->partner && token->partner < token ? token->partner : token;
}

static bool is_boundary(const hd_cc_token *token, const hd_cc_token *from)
{
    return token->kind == HD_CC_TOKEN_EDGE || token->parent != from->parent ||
           hd_cc_token_is(token, ";");
}

hd_cc_token *hd_cc_statement_start(hd_cc_token *token)
{
    for (;;) {
        hd_cc_token *previous = hd_cc_previous(token);
        if (is_boundary(previous, token) || hd_cc_token_is(previous, "{") ||
            previous->kind == HD_CC_TOKEN_PRAGMA)
            return token;
        token = previous;
    }
}

hd_cc_token *hd_cc_statement_end(hd_cc_token *token)
{
    hd_cc_token *end = token;
    while (!is_boundary(end, token))
        end = hd_cc_next(end);
    return end;
}

static hd_cc_token *match_angle(hd_cc_token *from, hd_cc_token *(*step)(hd_cc_token *))
{
    int depth = 0;
    for (hd_cc_token *token = from; !is_boundary(token, from); token = step(token)) {
        depth += hd_cc_token_is(token, "<") - hd_cc_token_is(token, ">");
        if (depth == 0)
            return token;
    }
    return NULL;
}

hd_cc_token *hd_cc_opening_angle(hd_cc_token *close)
{
    return match_angle(close, hd_cc_previous);
}

hd_cc_token *hd_cc_closing_angle(hd_cc_token *open)
{
    return match_angle(open, hd_cc_next);
}

hd_cc_token *hd_cc_qualified_start(hd_cc_token *name)
{
    for (;;) {
        hd_cc_token *colons = name - (hd_cc_token_is(name - 1, "template") ? 2 : 1);
        if (!hd_cc_token_is(colons, "::"))
            return name;
        name = colons - 1;
        if (hd_cc_token_is(name, ">") && hd_cc_opening_angle(name))
            name = hd_cc_opening_angle(name) - 1;
        if (name->kind != HD_CC_TOKEN_NAME || HD_CC_TOKEN_IN(name, "else", "do", "return", "void"))
            return colons;
    }
}

bool hd_cc_is_attribute(const hd_cc_token *token, const char *name)
{
    return hd_cc_token_is(token, "__attribute__") &&
           token[1].partner == token + HD_CC_ATTRIBUTE_TOKENS - 1 &&
           hd_cc_token_is(token + 3, name);
}

hd_cc_token *hd_cc_find_attribute(hd_cc_token *first, const hd_cc_token *end, const char *name)
{
    for (hd_cc_token *token = first; token < end; token = hd_cc_next(token))
        if (hd_cc_is_attribute(token, name))
            return token;
    return NULL;
}
