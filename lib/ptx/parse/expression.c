/* Constant expressions: C's operators on 64-bit integers and doubles. */
#include "ptx/parse/parser.h"

#include <inttypes.h>

static hd_ptx_constant integer(uint64_t bits, bool is_unsigned)
{
    return (hd_ptx_constant){bits, HD_PTX_INTEGER, is_unsigned};
}

static hd_ptx_constant truth(bool holds)
{
    return integer(holds ? 1 : 0, false);
}

static hd_ptx_constant real(double value)
{
    hd_ptx_constant constant = {.kind = HD_PTX_DOUBLE};
    memcpy(&constant.bits, &value, sizeof value);
    return constant;
}

static double to_double(hd_ptx_parser *p, hd_ptx_constant constant)
{
    if (constant.kind != HD_PTX_DOUBLE)
        hd_ptx_reject(p, "an expression cannot mix kinds of number, or use a 0f literal");
    double value;
    memcpy(&value, &constant.bits, sizeof value);
    return value;
}

static uint64_t to_integer(hd_ptx_parser *p, hd_ptx_constant constant)
{
    if (constant.kind != HD_PTX_INTEGER)
        hd_ptx_reject(p, "expected an integer");
    return constant.bits;
}

static hd_ptx_constant parse_unary(hd_ptx_parser *p);

static hd_ptx_constant parse_parenthesized(hd_ptx_parser *p)
{
    if (hd_ptx_at_directive(p, "s64 u64")) {
        const bool is_unsigned = hd_ptx_at_directive(p, "u64");
        hd_ptx_advance(p);
        hd_ptx_expect(p, ')');
        return integer(to_integer(p, parse_unary(p)), is_unsigned);
    }
    hd_ptx_constant value = hd_ptx_parse_constant(p);
    hd_ptx_expect(p, ')');
    return value;
}

static hd_ptx_constant parse_unary(hd_ptx_parser *p)
{
    hd_ptx_constant value = p->token.number;
    if (hd_ptx_accept(p, HD_TOKEN_NUMBER))
        return value;
    if (hd_ptx_accept_word(p, HD_TOKEN_NAME, "WARP_SZ"))
        return integer(HD_WARP_SIZE, false);
    hd_ptx_nest(p);
    if (hd_ptx_accept(p, '(')) {
        value = parse_parenthesized(p);
    } else if (hd_ptx_accept(p, '+')) {
        value = parse_unary(p);
    } else if (hd_ptx_accept(p, '-')) {
        value = parse_unary(p);
        if (value.kind == HD_PTX_INTEGER)
            value.bits = -value.bits;
        else
            value.bits ^= UINT64_C(1) << (value.kind == HD_PTX_SINGLE ? 31 : 63);
    } else if (hd_ptx_accept(p, '!')) {
        value = integer(!to_integer(p, parse_unary(p)), false);
    } else if (hd_ptx_accept(p, '~')) {
        value = integer(~to_integer(p, parse_unary(p)), true);
    } else {
        hd_ptx_reject_token(p, "a value");
    }
    p->nesting--;
    return value;
}

/* 0 for what is no binary operator. */
static int precedence(int kind)
{
    switch (kind) {
    case '*':
    case '/':
    case '%': return 10;
    case '+':
    case '-': return 9;
    case HD_TOKEN_SHIFT_LEFT:
    case HD_TOKEN_SHIFT_RIGHT: return 8;
    case '<':
    case '>':
    case HD_TOKEN_LESS_EQUAL:
    case HD_TOKEN_GREATER_EQUAL: return 7;
    case HD_TOKEN_EQUAL:
    case HD_TOKEN_NOT_EQUAL: return 6;
    case '&': return 5;
    case '^': return 4;
    case '|': return 3;
    case HD_TOKEN_AND: return 2;
    case HD_TOKEN_OR: return 1;
    default: return 0;
    }
}

static hd_ptx_constant compare(hd_ptx_parser *p, int operation, bool less, bool equal, bool greater)
{
    switch (operation) {
    case '<': return truth(less);
    case '>': return truth(greater);
    case HD_TOKEN_LESS_EQUAL: return truth(less || equal);
    case HD_TOKEN_GREATER_EQUAL: return truth(greater || equal);
    case HD_TOKEN_EQUAL: return truth(equal);
    case HD_TOKEN_NOT_EQUAL: return truth(!equal);
    default: hd_ptx_reject(p, "this operator takes integers");
    }
}

static hd_ptx_constant combine_reals(hd_ptx_parser *p, int operation, double x, double y)
{
    switch (operation) {
    case '+': return real(x + y);
    case '-': return real(x - y);
    case '*': return real(x * y);
    case '/': return real(x / y);
    default: return compare(p, operation, (x < y), x == y, (x > y));
    }
}

static hd_ptx_constant combine(hd_ptx_parser *p, int operation, hd_ptx_constant left,
                               hd_ptx_constant right)
{
    if (left.kind != HD_PTX_INTEGER || right.kind != HD_PTX_INTEGER)
        return combine_reals(p, operation, to_double(p, left), to_double(p, right));
    uint64_t x = left.bits, y = right.bits;
    bool is_unsigned = left.is_unsigned || right.is_unsigned;
    if ((operation == '/' || operation == '%') && !y)
        hd_ptx_reject(p, "division by zero");
    switch (operation) {
    case '+': return integer(x + y, is_unsigned);
    case '-': return integer(x - y, is_unsigned);
    case '*': return integer(x * y, is_unsigned);
    case '/':
        if (is_unsigned)
            return integer(x / y, true);
        return integer(y == UINT64_MAX ? -x : (uint64_t)((int64_t)x / (int64_t)y), false);
    case '%': return integer(x % y, false);
    case HD_TOKEN_SHIFT_LEFT: return integer(y < 64 ? x << y : 0, left.is_unsigned);
    case HD_TOKEN_SHIFT_RIGHT:
        if (left.is_unsigned)
            return integer(y < 64 ? x >> y : 0, true);
        return integer((uint64_t)((int64_t)x >> HD_MIN(y, 63)), false);
    case '&': return integer(x & y, is_unsigned);
    case '^': return integer(x ^ y, is_unsigned);
    case '|': return integer(x | y, is_unsigned);
    case HD_TOKEN_AND: return truth(x && y);
    case HD_TOKEN_OR: return truth(x || y);
    default: {
        bool less = is_unsigned ? x < y : (int64_t)x < (int64_t)y;
        return compare(p, operation, less, x == y, !less && x != y);
    }
    }
}

static hd_ptx_constant parse_binary(hd_ptx_parser *p, int weakest)
{
    hd_ptx_constant left = parse_unary(p);
    while (precedence(p->token.kind) >= weakest) {
        int operation = p->token.kind;
        hd_ptx_advance(p);
        left = combine(p, operation, left, parse_binary(p, precedence(operation) + 1));
    }
    return left;
}

hd_ptx_constant hd_ptx_parse_constant(hd_ptx_parser *p)
{
    hd_ptx_constant condition = parse_binary(p, 1);
    if (!hd_ptx_accept(p, '?'))
        return condition;
    hd_ptx_nest(p);
    hd_ptx_constant if_true = hd_ptx_parse_constant(p);
    hd_ptx_expect(p, ':');
    hd_ptx_constant if_false = hd_ptx_parse_constant(p);
    p->nesting--;
    hd_ptx_constant chosen = to_integer(p, condition) ? if_true : if_false;
    chosen.is_unsigned = if_true.is_unsigned || if_false.is_unsigned;
    return chosen;
}

uint64_t hd_ptx_parse_integer(hd_ptx_parser *p)
{
    return to_integer(p, hd_ptx_parse_constant(p));
}

uint64_t hd_ptx_parse_offset(hd_ptx_parser *p)
{
    return p->token.kind == '+' || p->token.kind == '-' ? hd_ptx_parse_integer(p) : 0;
}

uint64_t hd_ptx_parse_count(hd_ptx_parser *p, uint64_t most, const char *what)
{
    uint64_t count = to_integer(p, parse_unary(p));
    if (count > most)
        hd_ptx_reject(p, "%s is above the limit of %" PRIu64, what, most);
    return count;
}
