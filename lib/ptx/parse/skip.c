/* Passing over a function without parsing it. This has to agree with the lexer on where a body ends
 * and how many lines it has, and gives up on any text where that is not simple. */
#include "ptx/parse/parser.h"

typedef uint8_t byte_vector __attribute__((vector_size(16)));
enum { STEP = sizeof(byte_vector) };

static byte_vector load(const char *at)
{
    byte_vector bytes;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

/* Marks each byte that skip_special may have something to do at. A dot after a letter or digit
 * starts a modifier, as in ld.global, and only some letters start the directives that matter. */
static byte_vector find_special(const char *at)
{
    byte_vector before = load(at - 1), here = load(at), after = load(at + 1);
    byte_vector in_name = (byte_vector)(((before | 0x20) - 'a' < 26) | (before - '0' < 10));
    byte_vector directive = (byte_vector)((here == '.') & ((after - 'c' < 5) | (after == 't')));
    return (directive & ~in_name) |
           (byte_vector)((here == '{') | (here == '}') | (here == '/') | (here - '"' < 2) |
                         (here == '\r') | (here == 0) | ((here == '@') & (after == '@')));
}

/* Skips whole vectors that hold nothing special, and counts their lines. */
static const char *skip_plain(hd_ptx_parser *p, const char *at, const char *end)
{
    /* Each lane counts in a byte. */
    enum { MOST_STEPS = 255 };
    byte_vector lines = {0};
    for (int steps = 0; steps < MOST_STEPS && end - at >= STEP; steps++, at += STEP) {
        byte_vector special = find_special(at);
        uint64_t halves[2];
        memcpy(halves, &special, sizeof halves);
        if (halves[0] | halves[1])
            break;
        lines -= (byte_vector)(load(at) == '\n');
    }
    for (size_t i = 0; i < STEP; i++)
        p->line += lines[i];
    return at;
}

/* These would tell the module of a variable or a file, which has to be known from the start. */
static bool concerns_the_module(const char *word)
{
    size_t length = 0;
    while (word[length] >= 'a' && word[length] <= 'z')
        length++;
    return hd_ptx_has_word("global const tex extern file", word, length);
}

/* Skips a byte, or the comment or string that it starts. */
static const char *skip_special(hd_ptx_parser *p, const char *at, uint32_t *depth)
{
    switch (*at) {
    case '{': ++*depth; break;
    case '}': --*depth; break;
    case '\n': p->line++; break;
    case '\r': p->line += at[1] != '\n'; break;
    case '/':
    case '"':
        if (*at == '/' && at[1] != '/' && at[1] != '*')
            break;
        return hd_ptx_skip_comment_or_string(p, at);
    case '.':
        if (!hd_ptx_continues_name(at[-1]) && concerns_the_module(at + 1))
            hd_ptx_give_up(p);
        break;
    case '@':
        if (at[1] == '@')
            hd_ptx_give_up(p);
        break;
    case '#':
    case '\0': hd_ptx_give_up(p);
    default: break;
    }
    return at + 1;
}

void hd_ptx_skip_body(hd_ptx_parser *p)
{
    const char *at = p->cursor, *end = p->text + p->module->contents.length;
    for (uint32_t depth = 1; depth;) {
        at = skip_plain(p, at, end);
        for (const char *first = at; depth && at - first < STEP;)
            at = skip_special(p, at, &depth);
    }
    p->cursor = at;
    hd_ptx_advance(p);
}

void hd_ptx_skip_formals(hd_ptx_parser *p)
{
    if (!hd_ptx_accept(p, '('))
        return;
    for (; !hd_ptx_accept(p, ')'); hd_ptx_advance(p))
        if (p->token.kind == '(' || p->token.kind == '{' || p->token.kind == HD_TOKEN_END)
            hd_ptx_give_up(p);
}
