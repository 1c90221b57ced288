/* The helper for mma and wmma.mma. */
#include "device/matrix/elements.h"

#include <fenv.h>
#include <math.h>
#include <string.h>

enum { MAX_REGISTERS = 8, MAX_FIELDS = 8, MAX_DEPTH = 128 };

typedef float tile_row __attribute__((vector_size(HD_TILE * sizeof(float))));

HD_INLINE void decode(hd_factor_type type, uint32_t count, const hd_lanes *registers,
                      hd_words *planes)
{
    hd_words tiles[MAX_REGISTERS];
    for (uint32_t i = 0; i < count; i++)
        hd_narrow_lanes(&tiles[i], registers[i]);
    hd_decode_tiles(type, count, tiles, planes);
}

/* These add a tile of sums to C's two elements. A row's pairs belong to four lanes. */
HD_INLINE void accumulate_floats(const tile_row sums[HD_TILE], const hd_lanes *c, hd_lanes *d)
{
    typedef uint64_t pairs __attribute__((vector_size(sizeof(tile_row))));
#pragma GCC unroll 8
    for (size_t g = 0; g < HD_TILE; g++) {
        pairs even, odd;
        memcpy(&even, &c[0][4 * g], sizeof even);
        memcpy(&odd, &c[1][4 * g], sizeof odd);
        const pairs total = (pairs)((tile_row)((even & UINT32_MAX) | odd << 32) + sums[g]);
        even = total & UINT32_MAX;
        odd = total >> 32;
        memcpy(&d[0][4 * g], &even, sizeof even);
        memcpy(&d[1][4 * g], &odd, sizeof odd);
    }
}

HD_INLINE void accumulate_integers(bool saturates, const tile_row sums[HD_TILE], const hd_lanes *c,
                                   hd_lanes *d)
{
    float flat[HD_TILE * HD_TILE];
    hd_words added[2];
    memcpy(flat, sums, sizeof flat);
    HD_EACH_LANE (lane) {
        added[0].f[lane] = flat[2 * lane];
        added[1].f[lane] = flat[2 * lane + 1];
    }
    for (uint32_t j = 0; j < 2; j++) {
        const uint64_t *from = c[j];
        uint64_t *to = d[j];
        HD_EACH_LANE (lane)
            to[lane] = hd_add_to_integer((uint32_t)from[lane], added[j].f[lane], saturates);
    }
}

HD_INLINE void add_products(tile_row *sums, float a, const tile_row *b, bool has_fma)
{
    tile_row result;
#pragma GCC unroll 8
    for (uint32_t i = 0; i < HD_TILE; i++)
        result[i] = hd_add_product((*sums)[i], a, (*b)[i], has_fma);
    *sums = result;
}

/* Where the last three are constants, a case gets its own loops. */
HD_INLINE void multiply_as_floats(const hd_helper_call *call, uint32_t fields, bool sparse,
                                  bool has_fma)
{
    hd_product product = {.modifier = call->modifier};
    uint32_t a_depth = product.depth_tiles >> sparse, a_count = product.row_tiles * a_depth;
    const hd_lanes *b = call->operands + a_count;
    const hd_lanes *c = b + product.depth_tiles * product.column_tiles;
    hd_words a_planes[MAX_REGISTERS * MAX_FIELDS / 2], b_planes[MAX_DEPTH / 4];
    decode(product.a_type, a_count, call->operands, a_planes);

    for (uint32_t across = 0; across < product.column_tiles; across++) {
        tile_row b_rows[MAX_DEPTH];
        decode(product.b_type, product.depth_tiles, b + across * product.depth_tiles, b_planes);
        for (uint32_t tile = 0; tile < product.depth_tiles; tile++) {
            for (uint32_t k = 0; k < 4 * fields; k++) {
                const float *x = &b_planes[tile * fields + k % fields].f[k / fields];
                b_rows[tile * 4 * fields + k] =
                    (tile_row){x[0], x[4], x[8], x[12], x[16], x[20], x[24], x[28]};
            }
        }
        for (uint32_t down = 0; down < product.row_tiles; down++) {
            tile_row sums[HD_TILE] = {0};
            for (uint32_t k = 0; k < a_depth * 4 * fields; k++) {
                uint32_t source = down + k / (4 * fields) * product.row_tiles;
                const float *a = &a_planes[source * fields + k % fields].f[k / fields % 4];
#pragma GCC unroll 8
                for (uint32_t g = 0; g < HD_TILE; g++) {
                    const uint32_t row =
                        sparse ? hd_sparse_column(product, fields, c[4], down * HD_TILE + g, k) : k;
                    add_products(&sums[g], a[4 * g], &b_rows[row], has_fma);
                }
            }
            uint32_t first = 2 * (down + across * product.row_tiles);
            if (fields <= 2 || product.a_type < HD_FACTOR_U8)
                accumulate_floats(sums, c + first, call->results + first);
            else
                accumulate_integers(product.saturates, sums, c + first, call->results + first);
        }
    }
}

HD_VECTORIZED static void multiply_dense(const hd_helper_call *call, uint32_t fields)
{
    switch (fields) {
    case 1: multiply_as_floats(call, 1, false, true); break;
    case 2: multiply_as_floats(call, 2, false, true); break;
    case 4: multiply_as_floats(call, 4, false, true); break;
    default: multiply_as_floats(call, 8, false, true); break;
    }
}

HD_VECTORIZED static void multiply_sparse(const hd_helper_call *call, uint32_t fields)
{
    if (fields == 2)
        multiply_as_floats(call, 2, true, true);
    else
        multiply_as_floats(call, fields, true, true);
}

HD_VECTORIZED static void multiply_bits(const hd_helper_call *call)
{
    hd_product product = {.modifier = call->modifier};
    const hd_lanes *a = call->operands, *b = a + product.row_tiles * product.depth_tiles;
    const hd_lanes *c = b + product.depth_tiles;
    for (uint32_t i = 0; i < call->result_count; i++) {
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
            uint32_t sum = (uint32_t)c[i][lane], column = lane % 4 * 2 + i % 2;
            for (uint32_t word = 0; word < 4 * product.depth_tiles; word++) {
                uint64_t x = a[i / 2 + word / 4 * product.row_tiles][lane / 4 * 4 + word % 4];
                uint64_t y = b[word / 4][column * 4 + word % 4];
                sum += (uint32_t)__builtin_popcountll(product.exclusive_or ? x ^ y : x & y);
            }
            call->results[i][lane] = sum;
        }
    }
}

static double double_at(const hd_lanes lanes, uint32_t lane)
{
    double value;
    memcpy(&value, &lanes[lane], sizeof value);
    return value;
}

/* In the current rounding mode. */
HD_VECTORIZED static void multiply_doubles(const hd_helper_call *call)
{
    hd_product product = {.modifier = call->modifier};
    const hd_lanes *a = call->operands, *b = a + product.row_tiles * product.depth_tiles;
    const hd_lanes *c = b + product.depth_tiles;
    for (uint32_t i = 0; i < call->result_count; i++) {
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
            double sum = double_at(c[i], lane);
            for (uint32_t tile = 0; tile < product.depth_tiles; tile++) {
                for (uint32_t k = 0; k < 4; k++)
                    sum = fma(double_at(a[i / 2 + tile * product.row_tiles], lane / 4 * 4 + k),
                              double_at(b[tile], (lane % 4 * 2 + i % 2) * 4 + k), sum);
            }
            memcpy(&call->results[i][lane], &sum, sizeof sum);
        }
    }
}

void hd_helper_matrix_multiply(hd_warp *warp, const hd_helper_call *call)
{
    static const int modes[] = {[HD_IR_TOWARD_ZERO] = FE_TOWARDZERO,
                                [HD_IR_DOWNWARD] = FE_DOWNWARD,
                                [HD_IR_UPWARD] = FE_UPWARD};
    hd_require_whole_warp(warp, call);
    hd_product product = {.modifier = call->modifier};
    if (product.rounding != HD_IR_NEAREST_EVEN) {
        fesetround(modes[product.rounding]);
        multiply_doubles(call);
        fesetround(FE_TONEAREST);
    } else if (product.a_type == HD_FACTOR_F64) {
        multiply_doubles(call);
    } else if (product.a_type == HD_FACTOR_B1) {
        multiply_bits(call);
    } else if (!hd_has_fma()) {
        multiply_as_floats(call, hd_fields_of(product.a_type), product.sparse, false);
    } else if (product.sparse) {
        multiply_sparse(call, hd_fields_of(product.a_type));
    } else {
        multiply_dense(call, hd_fields_of(product.a_type));
    }
}
