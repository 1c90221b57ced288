/* Random choices, and the templates that PTX is written from. */
#include "tests/programs/generator/generator.h"

#include <assert.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <xxhash.h>

uint64_t hd_gen_random(uint64_t *state)
{
    ++*state;
    return XXH64(state, sizeof *state, 0);
}

uint32_t hd_gen_below(hd_gen *g, uint32_t limit)
{
    return (uint32_t)(hd_gen_random(&g->random) % limit);
}

bool hd_gen_chance(hd_gen *g, uint32_t percent)
{
    return hd_gen_below(g, 100) < percent;
}

static uint32_t constant(hd_gen *g)
{
    static const uint32_t edges[] = {
        0,   1,      2,      3,          16,         31,         32,         33,
        255, 0x7FFF, 0xFFFF, 0x7FFFFFF0, 0x7FFFFFFF, 0x80000000, 0xFFFFFFF0, 0xFFFFFFFF};
    if (hd_gen_chance(g, 50))
        return HD_GEN_PICK(g, edges);
    return hd_gen_below(g, hd_gen_chance(g, 60) ? 64 : UINT32_MAX);
}

/* A capital is a register to write. Its lower case is one to read, which for $r may also be a
 * thread's coordinate, a counter or a uniform value. $v is $r or a constant. */
static void write_operand(hd_gen *g, char letter, hd_text *out)
{
    static const char *const coordinates[] = {"tx",   "tx",   "ty", "tz", "rank", "rank", "id",
                                              "lane", "warp", "u0", "u1", "c0",   "c1",   "c2"};
    static const char *const floats[] = {"00000000", "80000000", "3F800000", "BF000000",
                                         "00000001", "7F800000", "7FC00000", "4F000000",
                                         "3EAAAAAB", "40490FDB"};
    switch (letter) {
    case 'v': write_operand(g, hd_gen_chance(g, 35) ? 'i' : 'r', out); break;
    case 'r':
        if (hd_gen_chance(g, 35)) {
            hd_text_printf(out, "%%%s", HD_GEN_PICK(g, coordinates));
            break;
        }
        /* fall through */
    case 'R': hd_text_printf(out, "%%r%u", hd_gen_below(g, 5)); break;
    case 'u':
    case 'U': hd_text_printf(out, "%%u%u", hd_gen_below(g, 3)); break;
    case 'i': hd_text_printf(out, "0x%" PRIX32, constant(g)); break;
    case 'k': hd_text_printf(out, "0f%s", HD_GEN_PICK(g, floats)); break;
    case 's': hd_text_printf(out, "%u", hd_gen_below(g, 8)); break;
    case 'n': hd_text_printf(out, "%u", hd_gen_below(g, 70)); break;
    default:
        assert(strchr("dhfgpDHFGP", letter));
        hd_text_printf(out, "%%%c%u", letter | ' ', hd_gen_below(g, 2));
    }
}

static void expand(hd_gen *g, const char *at, const char *end, hd_text *out)
{
    for (; at < end; at++) {
        if (*at == '$') {
            write_operand(g, *++at, out);
        } else if (*at == '<') {
            const char *close = strchr(at, '>'), *choice = at + 1;
            uint32_t count = 1;
            for (const char *c = at; c < close; c++)
                count += *c == '|';
            for (uint32_t skipped = hd_gen_below(g, count); skipped; skipped--)
                choice = strchr(choice, '|') + 1;
            expand(g, choice, choice + strcspn(choice, "|>"), out);
            at = close;
        } else {
            hd_text_append(out, *at == '#' ? "%" : at, 1);
        }
    }
}

void hd_gen_emit(hd_gen *g, const char *format, ...)
{
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    assert(length > 0 && (size_t)length < sizeof line);

    /* What is left out still draws its random numbers. */
    hd_text *out = g->muted ? NULL : &g->kernel.ptx;
    if (line[length - 1] != ':')
        hd_text_puts(out, "    ");
    expand(g, line, line + length, out);
    hd_text_puts(out, "\n");
}

bool hd_gen_begin(hd_gen *g)
{
    assert(g->kernel.statement_count < HD_GEN_MAX_STATEMENTS);
    bool omitted = g->recipe->omitted[g->kernel.statement_count++];
    g->muted += omitted;
    return omitted;
}

void hd_gen_end(hd_gen *g, bool omitted)
{
    g->muted -= omitted;
}
