/* Directives that leave a program's meaning alone. Only files and lines are kept. */
#include "ptx/parse/parser.h"

static uint32_t parse_number(hd_ptx_parser *p)
{
    return (uint32_t)hd_ptx_parse_count(p, UINT32_MAX, "this number");
}

static uint32_t parse_file_number(hd_ptx_parser *p)
{
    uint32_t start = p->token.offset, number = parse_number(p);
    hd_ptx_mark(p, HD_PTX_SPAN_FILE, start, p->previous_end, NULL, number);
    return number;
}

static bool is_octal(char c)
{
    return c >= '0' && c <= '7';
}

/* Compilers escape quotes, backslashes and, in octal, bytes outside ASCII. */
static char *parse_path(hd_ptx_parser *p)
{
    hd_ptx_token string = p->token;
    if (!hd_ptx_accept(p, HD_TOKEN_STRING))
        hd_ptx_reject_token(p, "a file name");
    char *path = hd_arena_alloc(p->arena, string.length + 1, 1), *out = path;
    for (const char *at = string.text; at < string.text + string.length; at++) {
        if (at[0] == '\\' && is_octal(at[1]) && is_octal(at[2]) && is_octal(at[3])) {
            *out++ = (char)((at[1] & 3) << 6 | (at[2] & 7) << 3 | (at[3] & 7));
            at += 3;
        } else {
            at += at[0] == '\\' && (at[1] == '\\' || at[1] == '"');
            *out++ = *at;
        }
    }
    return path;
}

static void parse_file(hd_ptx_parser *p)
{
    if (p->index)
        hd_ptx_give_up(p);
    uint32_t number = parse_file_number(p);
    char *path = parse_path(p);
    if (p->token.kind == HD_TOKEN_STRING) { /* LLVM may give the directory first */
        char *name = parse_path(p);
        path = *name == '/' || !*path ? name : hd_arena_printf(p->arena, "%s/%s", path, name);
    }
    for (int i = 0; i < 2 && hd_ptx_accept(p, ','); i++) /* its time and size */
        hd_ptx_parse_integer(p);
    hd_map_put(&p->module->files, number, path);
}

/* Returns a key for the file, line and column. */
static uint64_t parse_position(hd_ptx_parser *p, hd_ptx_origin *origin)
{
    origin->file = parse_file_number(p);
    origin->line = parse_number(p);
    return (uint64_t)origin->file << 48 ^ (uint64_t)parse_number(p) << 32 ^ origin->line;
}

static void parse_location(hd_ptx_parser *p)
{
    hd_ptx_origin *origin = HD_NEW(p->arena, hd_ptx_origin);
    uint64_t key = parse_position(p, origin);
    while (hd_ptx_accept(p, ',')) {
        if (hd_ptx_accept_word(p, HD_TOKEN_NAME, "function_name")) {
            if (!hd_ptx_accept(p, HD_TOKEN_DIRECTIVE))
                hd_ptx_expect_name(p);
            hd_ptx_parse_offset(p);
        } else if (hd_ptx_accept_word(p, HD_TOKEN_NAME, "inlined_at")) {
            /* The latest .loc for that place says where it was inlined in turn. */
            hd_ptx_origin site = {0};
            origin->inlined_at = hd_map_get(&p->origins, parse_position(p, &site));
            if (!origin->inlined_at)
                origin->inlined_at = memcpy(HD_NEW(p->arena, hd_ptx_origin), &site, sizeof site);
        } else {
            hd_ptx_reject_token(p, "function_name or inlined_at");
        }
    }
    hd_map_put(&p->origins, key, origin);
    p->origin = origin;
}

static void skip_section(hd_ptx_parser *p)
{
    if (!hd_ptx_accept(p, HD_TOKEN_DIRECTIVE))
        hd_ptx_expect_name(p);
    hd_ptx_expect(p, '{');
    while (p->token.kind != '}' && p->token.kind != HD_TOKEN_END)
        hd_ptx_advance(p);
    hd_ptx_expect(p, '}');
}

static void skip_pragma(hd_ptx_parser *p)
{
    do {
        if (!hd_ptx_accept(p, HD_TOKEN_STRING))
            hd_ptx_reject_token(p, "a string");
    } while (hd_ptx_accept(p, ','));
    hd_ptx_expect(p, ';');
}

bool hd_ptx_parse_annotation(hd_ptx_parser *p)
{
    uint32_t start = p->token.offset;
    if (hd_ptx_accept_directive(p, "loc")) {
        parse_location(p);
    } else if (hd_ptx_accept_directive(p, "pragma")) {
        skip_pragma(p);
    } else if (hd_ptx_accept_directive(p, "file")) {
        parse_file(p);
    } else if (hd_ptx_accept_directive(p, "section")) {
        skip_section(p);
        hd_ptx_mark(p, HD_PTX_SPAN_DROP, start, p->previous_end, NULL, 0);
    } else if (p->token.kind == '@' && !strncmp(p->token.text, "@@DWARF", 7)) {
        hd_ptx_skip_line(p);
    } else {
        return false;
    }
    return true;
}
