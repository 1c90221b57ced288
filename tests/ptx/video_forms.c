/* The video instructions. Every operation, sign and modifier occurs, but not every mixture. */
#include "tests/ptx/forms.h"

#include <string.h>

static bool signed_at(const form *f, unsigned index)
{
    if (is(f, "vset")) /* its result is unsigned, and has no type */
        return index && f->types[index - 1]->kind == 's';
    return f->types[index]->kind == 's';
}

static unsigned part_length(const form_operand *operand)
{
    return operand->selector[0] == 'b' ? 8 : operand->selector[0] == 'h' ? 16 : 32;
}

static unsigned part_position(const form_operand *operand)
{
    return operand->selector[0] ? part_length(operand) * (unsigned)(operand->selector[1] - '0') : 0;
}

static exact_integer scalar_source(const form *f, const sample *s, unsigned index)
{
    return extend(s->sources[index] >> part_position(&f->sources[index]),
                  part_length(&f->sources[index]), signed_at(f, index + 1));
}

static exact_integer operate(const form *f, exact_integer x, exact_integer y)
{
    if (is(f, "vsh")) {
        unsigned count = (unsigned)(has(f, "clamp") ? HD_MIN(y, 32) : y % 32);
        return is(f, "vshl") ? x * ((exact_integer)1 << count) : x >> count;
    }
    if (is(f, "vavrg"))
        return (x + y + (x + y >= 0)) >> 1;
    if (is(f, "vset"))
        return relation_holds(f, (x < y), x == y, (x > y));
    if (is(f, "vmin") || is(f, "vmax"))
        return (x < y) == is(f, "vmin") ? x : y;
    return is(f, "vadd") ? x + y : is(f, "vsub") || x > y ? x - y : y - x;
}

static uint64_t merged(uint64_t into, exact_integer x, unsigned position, unsigned length)
{
    uint64_t mask = hd_low_bits(length) << position;
    return (into & ~mask) | ((uint64_t)x << position & mask);
}

static outcome scalar(const form *f, const sample *s, unsigned lane)
{
    (void)lane;
    exact_integer x = operate(f, scalar_source(f, s, 0), scalar_source(f, s, 1));
    exact_integer other = extend(s->sources[2], 32, signed_at(f, 0));
    if (has(f, "sat"))
        x = clamp(x, part_length(&f->result), signed_at(f, 0));
    x = has(f, "add")   ? x + other
        : has(f, "min") ? HD_MIN(x, other)
        : has(f, "max") ? HD_MAX(x, other)
                        : x;
    return just(merged(s->sources[2], x, part_position(&f->result), part_length(&f->result)));
}

static outcome multiply_add(const form *f, const sample *s, unsigned lane)
{
    (void)lane;
    bool negates = f->sources[0].negated != f->sources[1].negated,
         subtracts = f->sources[2].negated;
    bool is_signed = signed_at(f, 1) || signed_at(f, 2) || negates || subtracts;
    exact_integer x = scalar_source(f, s, 0) * scalar_source(f, s, 1) * (negates ? -1 : 1) +
                      extend(s->sources[2], 32, is_signed) * (subtracts ? -1 : 1) + has(f, "po");
    x >>= has(f, "shr7") ? 7 : has(f, "shr15") ? 15 : 0;
    return just(has(f, "sat") ? clamp(x, 32, is_signed) : x);
}

static outcome packed(const form *f, const sample *s, unsigned lane)
{
    (void)lane;
    unsigned count = strchr(f->words[0], '4') ? 4 : 2, length = 32 / count;
    uint64_t both = s->sources[1] << 32 | s->sources[0], result = s->sources[2];
    for (unsigned i = 0; i < count; i++) {
        if (f->result.selector[0] && !strchr(f->result.selector, '0' + (int)i))
            continue;
        exact_integer inputs[2];
        for (unsigned side = 0; side < 2; side++) {
            const char *selector = f->sources[side].selector;
            unsigned field = *selector ? (unsigned)(selector[count - i] - '0') : side * count + i;
            inputs[side] = extend(both >> field * length, length, signed_at(f, side + 1));
        }
        exact_integer x = operate(f, inputs[0], inputs[1]);
        if (has(f, "sat"))
            x = clamp(x, length, signed_at(f, 0));
        result = has(f, "add") ? result + (uint64_t)x : merged(result, x, i * length, length);
    }
    return just(result);
}

#define SIGNS ".{u32.u32.u32,s32.s32.s32,u32.s32.u32}"
#define PACKED "v{add,sub,avrg,absdiff,min,max}"

const form_pattern video_forms[] = {
    {"v{add,sub,absdiff,min,max}" SIGNS "{,.sat} $b32, $b32, $b32", scalar},
    {"vsub.{u32,s32}.u32.s32{,.sat}.{add,min,max} $b32, $b32.b3, $b32.h0, $b32", scalar},
    {"vadd.{u32,s32}.s32.s32{,.sat} $b32.{b0,b2,h1}, $b32.h1, $b32.b1, $b32", scalar},
    {"vsh{l,r}.{u32,s32}.{u32,s32}.u32{,.sat}.{wrap,clamp} $b32, $b32, $count", scalar},
    {"vshl.u32.u32.u32.clamp.add $b32, $b32.b1, $count.b0, $b32", scalar},
    {"vset.{u32.u32,s32.u32}.{eq,ne,lt,le,gt,ge} $b32, $b32, $b32", scalar},
    {"vset.s32.s32.lt.{add,max} $b32, $b32.b0, $b32.h1, $b32", scalar},
    {"vmad.s32.{u32,s32}.{u32,s32}{,.sat} $b32, {,-}$b32, $b32, $b32", multiply_add},
    {"vmad.s32.{u32,s32}.u32{,.sat} $b32, $b32, $b32, -$b32", multiply_add},
    {"vmad.u32.{u32,s32}.u32{,.po}{,.sat}.{shr7,shr15} $b32, $b32, $b32.h1, $b32", multiply_add},
    {PACKED "{2,4}.{u32.u32.u32,s32.s32.s32}{,.sat,.add} $b32, $b32, $b32, $b32", packed},
    {"vsub2.u32.s32.u32{.sat,.add} $b32.{h0,h1}, $b32.h21, $b32.h03, $b32", packed},
    {"vavrg4.s32.u32.s32{.sat,.add} $b32.{b2,b310}, $b32.b7025, $b32.b1146, $b32", packed},
    {"vset2.s32.s32.{eq,ne,lt,le,gt,ge} $b32, $b32, $b32, $b32", packed},
    {"vset4.{u32,s32}.u32.{eq,ge}{,.add} $b32, $b32, $b32, $b32", packed},
    {NULL, NULL},
};
