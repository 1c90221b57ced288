/* The initial values of global and constant variables. */
#include "ptx/parse/parser.h"

typedef struct filler {
    hd_ptx_parser *p;
    hd_ptx_initializer *result;
    hd_ptx_type type;
    uint32_t bytes; /* of a scalar */
} filler;

/* Makes the value at least `end` bytes long, with zeros. */
static void extend(filler *f, uint64_t end)
{
    hd_ptx_parser *p = f->p;
    if (end + p->initial_bytes > HD_PTX_MAX_INITIAL_BYTES)
        hd_ptx_reject(p, "the module's initial data is above the limit of %d bytes",
                      HD_PTX_MAX_INITIAL_BYTES);
    while (p->initial.capacity < end)
        p->initial.items = hd_arena_grow(&p->scratch, p->initial.items, &p->initial.capacity, 1);
    if (end > p->initial.count) {
        memset(p->initial.items + p->initial.count, 0, end - p->initial.count);
        p->initial.count = (uint32_t)end;
    }
}

static void store(filler *f, uint64_t offset, uint64_t bits)
{
    extend(f, offset + f->bytes);
    memcpy(f->p->initial.items + offset, &bits, HD_MIN(f->bytes, sizeof bits));
}

static bool at_address(const hd_ptx_parser *p)
{
    return p->token.kind == HD_TOKEN_NAME && !hd_ptx_token_is(&p->token, HD_TOKEN_NAME, "WARP_SZ");
}

/* Global and constant addresses are generic already, so generic() changes nothing. */
static void parse_address(filler *f, uint64_t offset, uint32_t first_byte, uint32_t byte_count)
{
    hd_ptx_parser *p = f->p;
    bool generic = hd_ptx_peek(p) == '(' && hd_ptx_accept_word(p, HD_TOKEN_NAME, "generic") &&
                   hd_ptx_accept(p, '(');
    hd_ptx_symbol *target = hd_ptx_parse_symbol(p);
    if (generic)
        hd_ptx_expect(p, ')');
    if (target->kind != HD_PTX_FUNCTION && target->kind != HD_PTX_KERNEL &&
        target->space != HD_IR_GLOBAL && target->space != HD_IR_CONSTANT)
        hd_ptx_reject(p, "the address of %.200s is not a constant", target->name);
    target->address_taken = true;
    hd_ptx_relocation relocation = {target->name, offset, (int64_t)hd_ptx_parse_offset(p),
                                    (uint8_t)first_byte, (uint8_t)byte_count};
    HD_PUSH(p->arena, f->result->relocations, relocation);
    HD_PUSH(p->arena, f->result->targets, target);
    store(f, offset, 0);
}

/* 0xFF00(x) is the second byte of x. */
static void parse_masked(filler *f, uint64_t offset, uint64_t mask)
{
    hd_ptx_parser *p = f->p;
    uint32_t shift = mask ? (uint32_t)__builtin_ctzll(mask) : 0;
    if (shift % 8 || mask >> shift != 0xFF)
        hd_ptx_reject(p, "a mask must select one whole byte");
    if (at_address(p))
        parse_address(f, offset, shift / 8, 1);
    else
        store(f, offset, (hd_ptx_parse_integer(p) & mask) >> shift);
    hd_ptx_expect(p, ')');
}

static void parse_scalar(filler *f, uint64_t offset)
{
    hd_ptx_parser *p = f->p;
    if (at_address(p)) {
        if (f->bytes != 4 && f->bytes != 8)
            hd_ptx_reject(p, "an address does not fit this type");
        parse_address(f, offset, 0, f->bytes);
        return;
    }
    hd_ptx_constant value = hd_ptx_parse_constant(p);
    uint64_t bits;
    if (value.kind == HD_PTX_INTEGER && hd_ptx_accept(p, '('))
        parse_masked(f, offset, value.bits);
    else if (hd_ptx_literal_bits(value.kind, value.bits, f->type, &bits))
        store(f, offset, bits);
    else
        hd_ptx_reject(p, "this number does not fit the type .%s", hd_ptx_types[f->type].text);
}

/* Returns how many rows the braces held. */
static uint64_t parse_list(filler *f, uint64_t offset, const uint64_t *extents, uint32_t rank)
{
    hd_ptx_parser *p = f->p;
    uint64_t stride = f->bytes, rows = 0;
    for (uint32_t i = 1; i < rank; i++)
        stride *= extents[i];
    hd_ptx_expect(p, '{');
    if (hd_ptx_accept(p, '}'))
        return 0;
    do {
        if (extents[0] && rows == extents[0])
            hd_ptx_reject(p, "there are more initial values than elements");
        if (rows * stride > HD_PTX_MAX_VARIABLE_BYTES)
            hd_ptx_reject(p, "the size of this variable is above the limit");
        if (rank > 1)
            parse_list(f, offset + rows * stride, extents + 1, rank - 1);
        else
            parse_scalar(f, offset + rows * stride);
        rows++;
    } while (hd_ptx_accept(p, ','));
    hd_ptx_expect(p, '}');
    return rows;
}

hd_ptx_initializer *hd_ptx_parse_initializer(hd_ptx_parser *p, hd_ptx_type type, uint64_t *extents,
                                             uint32_t rank)
{
    filler f = {p, HD_NEW(p->arena, hd_ptx_initializer), type, hd_ptx_types[type].bits / 8U};
    p->initial.count = 0;
    if (rank) {
        uint64_t rows = parse_list(&f, 0, extents, rank);
        if (!extents[0])
            extents[0] = rows;
    } else {
        parse_scalar(&f, 0);
    }
    f.result->size = p->initial.count;
    if (f.result->size)
        f.result->bytes =
            memcpy(hd_arena_alloc(p->arena, f.result->size, 1), p->initial.items, f.result->size);
    p->initial_bytes += f.result->size;
    return f.result;
}
