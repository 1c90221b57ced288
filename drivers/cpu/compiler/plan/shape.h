/* Shapes: how a value differs between the lanes of a warp.
 *
 * A *regular* value is one scalar for each group of lanes, its base, plus a constant offset for
 * each lane. Uniform and linear values have one group; in a 16x16 block, a row's values have two.
 * The base is what the group's first lane computes or would compute, so the code for a regular
 * value is its own operation on scalars. Any other value is *varying*, and is a vector.
 *
 * For example, &a[threadIdx.x] in an array of floats has one base and the offsets 0, 4, 8 and so
 * on, which makes its load one vector load. A shape also says which low bits of the base are known.
 * In a block of 256, threadIdx.x's base is a multiple of 32, so threadIdx.x / 32 is uniform. */
#ifndef HD_JIT_SHAPE_H
#define HD_JIT_SHAPE_H

#include "ir/ir.h"

/* With more groups, scalars would cost more than a vector. */
#define HD_SMALLEST_GROUP 8
#define HD_MOST_GROUPS (HD_WARP_SIZE / HD_SMALLEST_GROUP)

typedef enum hd_shape_kind { HD_SHAPE_UNKNOWN, HD_SHAPE_REGULAR, HD_SHAPE_VARYING } hd_shape_kind;

typedef struct hd_shape {
    hd_shape_kind kind;
    uint8_t bits;       /* of the type */
    uint8_t group;      /* lanes in a group */
    uint8_t known_bits; /* every base has these low bits of `residue` */
    uint64_t residue;
    const int64_t *offsets; /* from the group's first lane; null if all are 0 */
    /* A 32-bit index can wrap between one lane and the next. If lane 0 has 0xFFFFFFFF, lane 1 has
     * 0, and once they are widened it lies 2^32 below base + offset. So at run time such a value
     * comes with a mask, nearly always empty, of the lanes that must also add their entry here.
     * Null if that cannot happen. */
    const int64_t *wraps;
} hd_shape;

static inline bool hd_shape_is_regular(const hd_shape *shape)
{
    return shape->kind == HD_SHAPE_REGULAR;
}

/* The same within each group. */
static inline bool hd_shape_is_flat(const hd_shape *shape)
{
    return hd_shape_is_regular(shape) && !shape->offsets && !shape->wraps;
}

static inline bool hd_shape_is_uniform(const hd_shape *shape)
{
    return hd_shape_is_flat(shape) && shape->group == HD_WARP_SIZE;
}

/* Known in every lane at compile time. */
static inline bool hd_shape_is_constant(const hd_shape *shape)
{
    return hd_shape_is_regular(shape) && shape->known_bits == shape->bits && !shape->wraps;
}

static inline int64_t hd_shape_offset(const hd_shape *shape, uint32_t lane)
{
    return shape->offsets ? shape->offsets[lane] : 0;
}

/* The known bits of a lane's value. */
static inline uint64_t hd_shape_lane_bits(const hd_shape *shape, uint32_t lane)
{
    return (shape->residue + (uint64_t)hd_shape_offset(shape, lane)) &
           hd_low_bits(shape->known_bits);
}

hd_shape hd_shape_uniform(hd_ir_type type);
hd_shape hd_shape_varying(hd_ir_type type);
bool hd_shape_equal(const hd_shape *a, const hd_shape *b);

/* The same value, described in groups no larger than `group`. */
hd_shape hd_shape_regroup(hd_arena *arena, const hd_shape *shape, uint32_t group);
/* The largest group within which the value is the same, or 0 if there is none. */
uint32_t hd_shape_flat_group(const hd_shape *shape);
/* A shape for a value that is one or the other, in the whole warp. */
hd_shape hd_shape_join(hd_arena *arena, hd_ir_type type, const hd_shape *a, const hd_shape *b);

/* The shape of a pure operation's result. `shapes` is indexed by instruction id. */
hd_shape hd_shape_of_pure(hd_arena *arena, const hd_ir_inst *inst, const hd_shape *shapes);

#endif
