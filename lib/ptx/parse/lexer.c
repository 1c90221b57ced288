/* Tokens. The text ends in a NUL, and nothing here depends on the locale. */
#include "ptx/parse/parser.h"

#include <cuda.h>
#include <locale.h>
#include <stdlib.h>

void hd_ptx_reject(hd_ptx_parser *p, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    hd_ptx_report(p->log, p->text, p->statement_line, p->statement_offset, format, arguments);
    va_end(arguments);
    if (!p->status)
        p->status = CUDA_ERROR_INVALID_PTX;
    longjmp(p->failure, 1);
}

void hd_ptx_reject_token(hd_ptx_parser *p, const char *expected)
{
    if (p->token.kind == HD_TOKEN_END)
        hd_ptx_reject(p, "expected %s before the end of the text", expected);
    if (p->token.kind == HD_TOKEN_STRING)
        hd_ptx_reject(p, "expected %s, not a string", expected);
    const char *dot = p->token.kind == HD_TOKEN_DIRECTIVE ? "." : "";
    if (p->token.line != p->statement_line)
        hd_ptx_reject(p, "expected %s, not '%s%.*s' on line %u", expected, dot,
                      HD_TOKEN_TEXT(p->token), p->token.line);
    hd_ptx_reject(p, "expected %s, not '%s%.*s'", expected, dot, HD_TOKEN_TEXT(p->token));
}

void hd_ptx_give_up(hd_ptx_parser *p)
{
    p->status = CUDA_ERROR_NOT_SUPPORTED;
    longjmp(p->failure, 1);
}

/* For a fault in the characters themselves, which may lie far from the last statement. */
static _Noreturn void reject_text(hd_ptx_parser *p, const char *at, const char *problem)
{
    if (p->statement_line != p->line) {
        p->statement_line = p->line;
        p->statement_offset = (uint32_t)(at - p->text);
    }
    hd_ptx_reject(p, "%s", problem);
}

static bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

static bool is_letter(char c)
{
    return (c | 0x20) >= 'a' && (c | 0x20) <= 'z';
}

bool hd_ptx_continues_name(char c)
{
    return is_letter(c) || is_digit(c) || c == '_' || c == '$';
}

static const char *skip_name(const char *at)
{
    while (hd_ptx_continues_name(*at))
        at++;
    return at;
}

static bool ends_line(const char *at)
{
    return at[0] == '\n' || (at[0] == '\r' && at[1] != '\n');
}

static const char *skip_block_comment(hd_ptx_parser *p, const char *start)
{
    const char *end = strstr(start + 2, "*/");
    if (!end)
        reject_text(p, start, "this comment never ends");
    for (const char *at = start; at < end; at++)
        p->line += ends_line(at);
    return end + 2;
}

/* What the C preprocessor leaves behind. */
static bool is_line_marker(const char *at)
{
    at += 1 + strspn(at + 1, " \t");
    return is_digit(*at) || !strncmp(at, "line", 4);
}

static void skip_space(hd_ptx_parser *p)
{
    const char *at = p->cursor;
    for (;;) {
        if (*at == ' ' || (*at >= '\t' && *at <= '\r'))
            p->line += ends_line(at++);
        else if ((at[0] == '/' && at[1] == '/') || (*at == '#' && is_line_marker(at)))
            at += strcspn(at, "\r\n");
        else if (at[0] == '/' && at[1] == '*')
            at = skip_block_comment(p, at);
        else
            break;
    }
    p->cursor = at;
}

static unsigned digit_value(char c)
{
    return is_digit(c)    ? (unsigned)(c - '0')
           : is_letter(c) ? (unsigned)((c | 0x20) - 'a') + 10
                          : 36;
}

static const char *scan_digits(hd_ptx_parser *p, const char *start, unsigned base, uint64_t *value)
{
    const char *at = start;
    for (*value = 0; digit_value(*at) < base; at++)
        if (__builtin_mul_overflow(*value, base, value) ||
            __builtin_add_overflow(*value, digit_value(*at), value))
            reject_text(p, p->cursor, "this number does not fit in 64 bits");
    if (at == start)
        reject_text(p, p->cursor, "malformed number");
    return at;
}

static const char *scan_decimal_float(hd_ptx_parser *p, const char *start, hd_ptx_constant *number)
{
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    if (!plain) {
        p->status = CUDA_ERROR_OUT_OF_MEMORY;
        hd_ptx_reject(p, "out of memory");
    }
    char *end;
    double value = strtod_l(start, &end, plain);
    freelocale(plain);
    number->kind = HD_PTX_DOUBLE;
    memcpy(&number->bits, &value, sizeof value);
    return end;
}

static const char *scan_number(hd_ptx_parser *p, const char *start, hd_ptx_constant *number)
{
    *number = (hd_ptx_constant){.kind = HD_PTX_INTEGER};
    int prefix = *start == '0' ? start[1] | 0x20 : 0;
    if (prefix == 'f' || prefix == 'd') {
        const char *end = scan_digits(p, start + 2, 16, &number->bits);
        if (end - start != (prefix == 'f' ? 10 : 18))
            reject_text(p, start, "0f takes 8 hexadecimal digits, and 0d takes 16");
        number->kind = prefix == 'f' ? HD_PTX_SINGLE : HD_PTX_DOUBLE;
        return end;
    }
    const char *end = start;
    while (is_digit(*end))
        end++;
    if (*end == '.' || (*end | 0x20) == 'e')
        return scan_decimal_float(p, start, number);
    if (prefix == 'x' || prefix == 'b')
        end = scan_digits(p, start + 2, prefix == 'x' ? 16 : 2, &number->bits);
    else
        end = scan_digits(p, start, *start == '0' ? 8 : 10, &number->bits);
    number->is_unsigned = *end == 'U' || number->bits > INT64_MAX;
    return end + (*end == 'U');
}

static const char *scan_string(hd_ptx_parser *p, const char *start)
{
    const char *at = start + 1;
    for (; *at != '"'; at++) {
        at += *at == '\\';
        if (!*at || *at == '\n')
            reject_text(p, start, "this string never ends");
    }
    return at + 1;
}

const char *hd_ptx_skip_comment_or_string(hd_ptx_parser *p, const char *start)
{
    if (*start == '"')
        return scan_string(p, start);
    return start[1] == '*' ? skip_block_comment(p, start) : start + strcspn(start, "\r\n");
}

static int two_character_operator(const char *at)
{
    static const char spellings[][3] = {"<<", ">>", "<=", ">=", "==", "!=", "&&", "||"};
    for (size_t i = 0; i < HD_COUNT(spellings); i++)
        if (at[0] == spellings[i][0] && at[1] == spellings[i][1])
            return HD_TOKEN_SHIFT_LEFT + (int)i;
    return 0;
}

void hd_ptx_advance(hd_ptx_parser *p)
{
    p->previous_end = (uint32_t)(p->cursor - p->text);
    skip_space(p);
    hd_ptx_token *token = &p->token;
    const char *start = p->cursor, *end = start + 1;
    token->text = start;
    token->line = p->line;
    token->offset = (uint32_t)(start - p->text);
    token->kind = (unsigned char)*start;
    if (*start == ',' || *start == ';') {
        /* The commonest tokens need nothing more. */
    } else if (is_digit(*start) || (*start == '.' && is_digit(start[1]))) {
        token->kind = HD_TOKEN_NUMBER;
        end = scan_number(p, start, &token->number);
        if (hd_ptx_continues_name(*end))
            reject_text(p, start, "malformed number");
    } else if (hd_ptx_continues_name(*start) ||
               (*start == '%' && hd_ptx_continues_name(start[1]))) {
        token->kind = HD_TOKEN_NAME;
        end = skip_name(start + 1);
    } else if (*start == '.' && hd_ptx_continues_name(start[1])) {
        token->kind = HD_TOKEN_DIRECTIVE;
        end = skip_name(++token->text);
        while (end[0] == ':' && end[1] == ':')
            end = skip_name(end + 2);
    } else if (*start == '"') {
        token->kind = HD_TOKEN_STRING;
        token->text++;
        end = scan_string(p, start);
    } else if (!*start) {
        end = start;
    } else if (two_character_operator(start)) {
        token->kind = two_character_operator(start);
        end++;
    } else if (!strchr("[]{}()<>:=+-*/%!~&|^?@", *start)) {
        reject_text(p, start,
                    *start == '#' ? "run the C preprocessor on this PTX first"
                                  : "this character has no place in PTX");
    }
    token->length = (uint32_t)(end - token->text) - (token->kind == HD_TOKEN_STRING);
    p->cursor = end;
}

char hd_ptx_peek(hd_ptx_parser *p)
{
    const char *cursor = p->cursor;
    uint32_t line = p->line;
    skip_space(p);
    char next = *p->cursor;
    p->cursor = cursor;
    p->line = line;
    return next;
}

void hd_ptx_extend_mnemonic(hd_ptx_parser *p)
{
    const char *at = p->cursor;
    while (*at == '.' || (at[0] == ':' && at[1] == ':'))
        at = skip_name(at + (*at == '.' ? 1 : 2));
    p->token.length = (uint32_t)(at - p->token.text);
    p->cursor = at;
}

void hd_ptx_skip_line(hd_ptx_parser *p)
{
    p->cursor += strcspn(p->cursor, "\r\n");
    hd_ptx_advance(p);
}

void hd_ptx_expect(hd_ptx_parser *p, int kind)
{
    if (!hd_ptx_accept(p, kind))
        hd_ptx_reject_token(p, (const char[]){'\'', (char)kind, '\'', '\0'});
}

hd_ptx_token hd_ptx_expect_name(hd_ptx_parser *p)
{
    hd_ptx_token name = p->token;
    if (!hd_ptx_accept(p, HD_TOKEN_NAME))
        hd_ptx_reject_token(p, "a name");
    return name;
}

void hd_ptx_begin_statement(hd_ptx_parser *p)
{
    p->statement_line = p->token.line;
    p->statement_offset = p->token.offset;
}

void hd_ptx_nest(hd_ptx_parser *p)
{
    if (++p->nesting > HD_PTX_MAX_NESTING)
        hd_ptx_reject(p, "nested beyond the limit of %d levels", HD_PTX_MAX_NESTING);
}

void hd_ptx_mark(hd_ptx_parser *p, hd_ptx_span_kind kind, uint32_t start, uint32_t end,
                 const hd_ptx_symbol *symbol, uint32_t number)
{
    if (p->outline)
        HD_PUSH(p->arena, *p->outline, (hd_ptx_span){kind, start, end, number, symbol});
}
