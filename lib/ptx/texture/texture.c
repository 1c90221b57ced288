/* Texture and surface instructions, as calls to helpers; see ir/helpers/texture.h. */
#include "ir/helpers/texture.h"
#include "ptx/lower.h"

/* A handle, three coordinates, two gradients, offsets, a depth and a sampler, with room for a
 * layer. */
enum { MAX_OPERANDS = 16 };

typedef struct helper_call {
    hd_texture_access access;
    bool multisampled;
    hd_ir_inst *operands[MAX_OPERANDS];
    uint32_t count;
} helper_call;

/* A geometry is a number of dimensions, and some of these. */
enum { DIMENSIONS = 3, LAYERED = 4, CUBE = 8, MULTISAMPLED = 16 };

#define FLAT_GEOMETRIES                                    \
    {"1d", 1}, {"2d", 2}, {"3d", 3}, {"a1d", 1 | LAYERED}, \
    {                                                      \
        "a2d", 2 | LAYERED                                 \
    }
static const hd_ptx_choice surface_geometries[] = {FLAT_GEOMETRIES, {0}};
static const hd_ptx_choice texture_geometries[] = {
    FLAT_GEOMETRIES, {"cube", 3 | CUBE}, {"acube", 3 | CUBE | LAYERED}, {0}};
static const hd_ptx_choice multisampled_geometries[] = {
    {"2dms", 2 | MULTISAMPLED}, {"a2dms", 2 | MULTISAMPLED | LAYERED}, {0}};

static void set_geometry(helper_call *call, int geometry)
{
    call->access.dimensions = geometry & DIMENSIONS;
    call->access.layered = (geometry & LAYERED) != 0;
    call->access.cube = (geometry & CUBE) != 0;
    call->multisampled = geometry & MULTISAMPLED;
}

/* A vector may have padding after the elements that matter. */
static void add_elements(hd_ptx_lowering *l, helper_call *call, const hd_ptx_operand *operand,
                         uint32_t first, uint32_t count, hd_ptx_type type)
{
    bool is_vector = operand->kind == HD_PTX_VECTOR;
    if (first + count > (is_vector ? operand->count : 1u))
        hd_ptx_fail(l, "expected a vector of at least %u elements", first + count);
    for (uint32_t i = first; i < first + count; i++)
        call->operands[call->count++] =
            hd_ptx_read(l, is_vector ? &operand->items[i] : operand, type);
}

static const hd_ptx_operand *bracketed(hd_ptx_lowering *l, uint32_t index, uint32_t count)
{
    const hd_ptx_operand *operand = hd_ptx_operand_at(l, index);
    if (operand->kind != HD_PTX_ADDRESS || operand->count != count)
        hd_ptx_fail(l, count == 1 ? "expected [texture]" : "expected [texture, coordinates]");
    return operand->items;
}

static void add_place(hd_ptx_lowering *l, helper_call *call, uint32_t index, hd_ptx_type type)
{
    const hd_ptx_operand *items = bracketed(l, index, 2 + call->access.has_sampler);
    const hd_ptx_operand *coordinates = &items[1 + call->access.has_sampler];
    call->operands[call->count++] = hd_ptx_handle(l, &items[0]);
    add_elements(l, call, coordinates, 0, call->access.layered, HD_PTX_B32);
    /* Every array has one sample, numbered 0. The ISA lists the sample and the layer in both
     * orders, and their sum is the layer in either. */
    if (call->multisampled && call->access.layered) {
        add_elements(l, call, coordinates, 1, 1, HD_PTX_B32);
        hd_ir_inst **layer = &call->operands[--call->count - 1];
        *layer = hd_ir_binary(l->b, HD_IR_ADD, layer[0], layer[1]);
    }
    add_elements(l, call, coordinates, call->access.layered + call->multisampled,
                 call->access.dimensions, type);
}

static hd_ir_inst *emit(hd_ptx_lowering *l, hd_ir_helper helper, const helper_call *call,
                        hd_ir_type type, uint32_t result_count)
{
    return hd_ir_call_helper(l->b, helper, call->access.modifier, call->count, call->operands, type,
                             result_count);
}

static void write_texel(hd_ptx_lowering *l, hd_ptx_type type, hd_ir_inst *fetch)
{
    hd_ir_inst *values[4];
    for (uint32_t i = 0; i < 4; i++) {
        values[i] = hd_ir_result(fetch, i);
        if (type == HD_PTX_F16 || type == HD_PTX_F16X2)
            values[i] = hd_ptx_narrow(l->b, HD_PTX_F16, values[i]);
    }
    if (type == HD_PTX_F16X2) {
        values[0] = hd_ptx_pack(l->b, 2, values);
        values[1] = hd_ptx_pack(l->b, 2, values + 2);
    }
    const hd_ptx_operand *destination = hd_ptx_operand_at(l, 0);
    if (destination->kind == HD_PTX_PAIR) {
        /* No array is sparse, so every texel is resident. */
        hd_ptx_write(l, &destination->items[1], HD_PTX_PRED, hd_ir_const(l->b, HD_IR_I1, 1));
        destination = &destination->items[0];
    }
    hd_ptx_write_vector(l, destination, type, type == HD_PTX_F16X2 ? 2 : 4, values);
}

static void lower_fetch(hd_ptx_lowering *l, helper_call *call)
{
    hd_texture_access *access = &call->access;
    uint64_t floats = HD_PTX_SET(F32) | HD_PTX_SET(F16) | HD_PTX_SET(F16X2);
    hd_ptx_type type = hd_ptx_take_type(l, floats | HD_PTX_SET(U32) | HD_PTX_SET(S32));
    hd_ptx_type coordinate =
        hd_ptx_take_type(l, (call->multisampled ? 0 : HD_PTX_SET(F32)) |
                                (access->cube || access->gathers ? 0 : HD_PTX_SET(S32)));
    hd_ptx_need(l, type == HD_PTX_F16X2 ? "v2" : "v4");
    access->integer_coordinates = coordinate == HD_PTX_S32;
    const hd_ptx_operand *place = hd_ptx_operand_at(l, 1);
    access->has_sampler = place->kind == HD_PTX_ADDRESS && place->count == 3;
    add_place(l, call, 1, coordinate);

    uint32_t next = 2;
    if (access->level_mode == HD_LEVEL_GIVEN) {
        hd_ir_inst *level = hd_ptx_source(l, next++, coordinate);
        call->operands[call->count++] = hd_ir_convert(l->b, HD_IR_STOF, HD_IR_F32, level);
    }
    for (unsigned n = 0; n < 2 && access->level_mode == HD_LEVEL_GRADIENT; n++)
        add_elements(l, call, hd_ptx_operand_at(l, next++), 0, access->dimensions, HD_PTX_F32);
    if (next < l->inst->operand_count && !access->cube &&
        hd_ptx_operand_at(l, next)->kind == HD_PTX_VECTOR) {
        access->has_offsets = true;
        add_elements(l, call, hd_ptx_operand_at(l, next++), 0, access->dimensions, HD_PTX_S32);
    }
    access->compares = next < l->inst->operand_count;
    if (access->compares) {
        if (access->integer_coordinates || (access->dimensions == 3 && !access->cube))
            hd_ptx_fail(l,
                        "depth comparison needs .f32 coordinates, and a texture that is not .3d");
        call->operands[call->count++] = hd_ptx_source(l, next++, HD_PTX_F32);
    }
    hd_ptx_expect_operands(l, next);
    if (access->has_sampler)
        call->operands[call->count++] = hd_ptx_handle(l, &place->items[1]);
    hd_ir_type channel = floats >> type & 1 ? HD_IR_F32 : HD_IR_I32;
    write_texel(l, type, emit(l, HD_HELPER_TEXTURE_FETCH, call, channel, 4));
}

void hd_ptx_lower_tex(hd_ptx_lowering *l)
{
    helper_call call = {0};
    static const hd_ptx_choice level_modes[] = {
        {"base", HD_LEVEL_BASE}, {"level", HD_LEVEL_GIVEN}, {"grad", HD_LEVEL_GRADIENT}, {0}};
    call.access.level_mode = hd_ptx_take_choice(l, level_modes, HD_LEVEL_BASE);
    int geometry = call.access.level_mode == HD_LEVEL_BASE
                       ? hd_ptx_take_choice(l, multisampled_geometries, 0)
                       : 0;
    set_geometry(&call, geometry ? geometry : hd_ptx_need_choice(l, texture_geometries));
    lower_fetch(l, &call);
}

void hd_ptx_lower_tld4(hd_ptx_lowering *l)
{
    helper_call call = {0};
    call.access.gathers = true;
    call.access.channel =
        hd_ptx_need_choice(l, HD_PTX_CHOICES({"r", 0}, {"g", 1}, {"b", 2}, {"a", 3}));
    set_geometry(&call, hd_ptx_need_choice(l, texture_geometries));
    if (call.access.dimensions != 2 && !call.access.cube)
        hd_ptx_fail(l, "only two-dimensional textures and cubemaps can be gathered from");
    lower_fetch(l, &call);
}

static hd_ir_inst *query(hd_ptx_lowering *l, hd_texture_query what, hd_ir_inst *handle,
                         hd_ir_inst *level)
{
    hd_ir_inst *operands[] = {handle, level ? level : hd_ir_const(l->b, HD_IR_I32, 0)};
    return hd_ir_result(
        hd_ir_call_helper(l->b, HD_HELPER_TEXTURE_QUERY, what, 2, operands, HD_IR_I32, 1), 0);
}

void hd_ptx_lower_txq(hd_ptx_lowering *l)
{
    static const hd_ptx_choice queries[] = {
#define HD_TEXTURE_QUERY(name, word) {word, HD_QUERY_##name},
#include "ir/helpers/texture_queries.def"
        {0}};
    bool has_level = hd_ptx_take(l, "level");
    hd_ptx_expect_operands(l, 2 + has_level);
    hd_texture_query what = hd_ptx_need_choice(l, queries);
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(B32));
    hd_ir_inst *handle = hd_ptx_handle(l, bracketed(l, 1, 1));
    hd_ptx_result(l, type, query(l, what, handle, has_level ? hd_ptx_source(l, 2, type) : NULL));
}

void hd_ptx_lower_istypep(hd_ptx_lowering *l)
{
    static const hd_ptx_choice kinds[] = {{"texref", HD_QUERY_IS_TEXTURE},
                                          {"surfref", HD_QUERY_IS_SURFACE},
                                          {"samplerref", HD_QUERY_IS_SAMPLER},
                                          {0}};
    hd_texture_query what = hd_ptx_need_choice(l, kinds);
    hd_ir_inst *handle = hd_ptx_handle(l, hd_ptx_operand_at(l, 1));
    hd_ir_inst *matches = query(l, what, handle, NULL);
    hd_ptx_result(l, HD_PTX_PRED, hd_ir_binary_const(l->b, HD_IR_NE, matches, 0));
}

/* Takes what all surface instructions have, and returns the element type. */
static hd_ptx_type begin_surface(hd_ptx_lowering *l, helper_call *call, const char *forms,
                                 uint64_t types, uint32_t place)
{
    static const hd_ptx_choice boundaries[] = {
        {"trap", HD_BOUNDARY_TRAP}, {"clamp", HD_BOUNDARY_CLAMP}, {"zero", HD_BOUNDARY_ZERO}, {0}};
    call->access.formatted = *hd_ptx_need(l, forms) == 'p';
    set_geometry(call, hd_ptx_need_choice(l, surface_geometries));
    call->access.boundary = hd_ptx_take_choice(l, boundaries, HD_BOUNDARY_TRAP);
    hd_ptx_type type = hd_ptx_take_type(l, types);
    call->access.element_bytes = hd_ptx_types[type].bits / 8;
    add_place(l, call, place, HD_PTX_S32);
    return type;
}

static uint32_t take_element_count(hd_ptx_lowering *l)
{
    return (uint32_t)hd_ptx_take_choice(l, HD_PTX_CHOICES({"v2", 2}, {"v4", 4}), 1);
}

#define UNTYPED (HD_PTX_SET(B8) | HD_PTX_SET(B16) | HD_PTX_SET(B32) | HD_PTX_SET(B64))

void hd_ptx_lower_suld(hd_ptx_lowering *l)
{
    helper_call call = {0};
    hd_ptx_take(l, "ca cg cs cv");
    hd_ptx_type type = begin_surface(l, &call, "b", UNTYPED, 1);
    uint32_t count = take_element_count(l);
    hd_ir_inst *load = emit(l, HD_HELPER_SURFACE_LOAD, &call, hd_ptx_ir_type(type), count);
    hd_ir_inst *values[4];
    for (uint32_t i = 0; i < count; i++)
        values[i] = hd_ir_result(load, i);
    hd_ptx_write_vector(l, hd_ptx_operand_at(l, 0), type, count, values);
}

void hd_ptx_lower_sust(hd_ptx_lowering *l)
{
    helper_call call = {0};
    hd_ptx_take(l, "wb cg cs wt");
    hd_ptx_type type = begin_surface(l, &call, "b p", UNTYPED, 0);
    if (call.access.formatted && type != HD_PTX_B32)
        hd_ptx_fail(l, "a formatted store takes .b32");
    add_elements(l, &call, hd_ptx_operand_at(l, 1), 0, take_element_count(l), type);
    emit(l, HD_HELPER_SURFACE_STORE, &call, HD_IR_VOID, 0);
}

void hd_ptx_lower_sured(hd_ptx_lowering *l)
{
    uint64_t types = HD_PTX_SET(B32) | HD_PTX_SET(U32) | HD_PTX_SET(S32) | HD_PTX_SET(B64) |
                     HD_PTX_SET(U64) | HD_PTX_SET(S64);
    helper_call call = {0};
    hd_ptx_type type = begin_surface(l, &call, "b p", types, 0);
    call.access.combine = hd_ptx_combine_for(hd_ptx_need_combine(l, "add min max and or"), type);
    add_elements(l, &call, hd_ptx_operand_at(l, 1), 0, 1, type);
    emit(l, HD_HELPER_SURFACE_REDUCE, &call, HD_IR_VOID, 0);
}
