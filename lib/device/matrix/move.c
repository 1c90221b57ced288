/* The helpers for wmma.load, wmma.store, ldmatrix and stmatrix. */
#include "device/matrix/matrix.h"

#include <inttypes.h>
#include <string.h>

static void check_alignment(hd_warp *warp, const hd_helper_call *call, uint32_t lane,
                            uint64_t address, uint64_t alignment)
{
    if (HD_UNLIKELY(address % alignment))
        hd_thread_fault(warp, warp->index * HD_WARP_SIZE + lane, call->location,
                        CUDA_ERROR_MISALIGNED_ADDRESS,
                        "misaligned row of a matrix at address 0x%" PRIx64
                        ": each must start at a multiple of %" PRIu64 " bytes",
                        address, alignment);
}

/* Moves one register: `count` elements of `size` bytes for each lane, `gap` bytes apart. */
HD_INLINE void move_register(uint8_t *first, size_t line_step, size_t quarter_step, size_t gap,
                             uint32_t size, uint32_t count, const uint64_t *stored,
                             uint64_t *loaded)
{
    for (uint32_t g = 0; g < 8; g++) {
#pragma GCC unroll 4
        for (uint32_t t = 0; t < 4; t++) {
            uint8_t *place = first + g * line_step + t * quarter_step;
            uint64_t bits = stored ? stored[4 * g + t] : 0;
            for (uint32_t i = 0; i < count; i++) {
                uint64_t element = stored ? bits >> 8 * size * i : 0;
                if (stored) {
                    memcpy(place + i * gap, &element, size);
                } else {
                    memcpy(&element, place + i * gap, size);
                    bits |= element << 8 * size * i;
                }
            }
            if (!stored)
                loaded[4 * g + t] = bits;
        }
    }
}

HD_INLINE void move_fragment(hd_warp *warp, const hd_helper_call *call, bool stores)
{
    hd_require_whole_warp(warp, call);
    hd_fragment fragment = {.modifier = call->modifier};
    uint8_t *base = (uint8_t *)(uintptr_t)call->operands[0][0];
    size_t pitch = call->operands[1][0];
    uint32_t size = fragment.element_bytes, packed = size < 4 ? 4 / size : 1;
    uint32_t quarter = fragment.is_accumulator ? 2 : packed; /* elements */
    size_t line_step = fragment.transposed ? size : pitch, gap = fragment.transposed ? pitch : size;
    /* Where a lane's elements lie side by side, they are one access. */
    uint32_t alignment = fragment.transposed ? size : size * quarter;
    check_alignment(warp, call, 0, (uintptr_t)base, alignment);
    check_alignment(warp, call, 0, (uintptr_t)base + pitch, alignment);
    /* If the span from the first element to the last is known to be allowed, no element needs a
     * test of its own. `heddle check` must still see each one. */
    size_t bytes = (8 * (size_t)fragment.tiles_down - 1) * line_step +
                   (4 * (size_t)quarter * fragment.tiles_along - 1) * gap + size;
    bool is_known = !warp->block->touch && pitch <= UINT32_MAX &&
                    hd_helper_knows(warp, call, base, bytes, stores);

    uint32_t per_tile = quarter / packed;
    for (uint32_t r = 0; r < fragment.tiles_down * fragment.tiles_along * per_tile; r++) {
        uint32_t tile = r / per_tile;
        uint32_t down =
            fragment.along_first ? tile / fragment.tiles_along : tile % fragment.tiles_down;
        uint32_t along =
            fragment.along_first ? tile % fragment.tiles_along : tile / fragment.tiles_down;
        uint8_t *first = base + 8 * down * line_step + (4 * quarter * along + r % per_tile) * gap;
        for (uint32_t lane = 0; !is_known && lane < HD_WARP_SIZE; lane++) {
            for (uint32_t i = 0; i < packed; i++)
                hd_helper_touch(warp, call, lane,
                                first + lane / 4 * line_step + (lane % 4 * quarter + i) * gap, size,
                                stores);
        }
        const uint64_t *stored = stores ? call->operands[2 + r] : NULL;
        uint64_t *loaded = stores ? NULL : call->results[r];
        if (size == 8)
            move_register(first, line_step, quarter * gap, gap, 8, 1, stored, loaded);
        else if (size == 4 || !fragment.transposed)
            move_register(first, line_step, quarter * gap, gap, 4, 1, stored, loaded);
        else if (size == 2)
            move_register(first, line_step, quarter * gap, gap, 2, 2, stored, loaded);
        else
            move_register(first, line_step, quarter * gap, gap, 1, 4, stored, loaded);
    }
}

void hd_helper_fragment_load(hd_warp *warp, const hd_helper_call *call)
{
    move_fragment(warp, call, false);
}

void hd_helper_fragment_store(hd_warp *warp, const hd_helper_call *call)
{
    move_fragment(warp, call, true);
}

/* The row of memory that `lane` names. `stored` is null for a load. */
HD_INLINE void *row_of(hd_warp *warp, const hd_helper_call *call, uint32_t lane, const void *stored)
{
    void *row = (void *)(uintptr_t)call->operands[0][lane];
    check_alignment(warp, call, lane, (uintptr_t)row, HD_LINE_BYTES);
    hd_helper_touch_as(warp, call,
                       (hd_touch){.address = row,
                                  .bytes = HD_LINE_BYTES,
                                  .source = stored,
                                  .lane = lane,
                                  .action = stored ? HD_WRITES : HD_READS});
    return row;
}

/* Gives a byte to each of the 16 elements at the start of a row. */
static void spread_row(uint8_t row[HD_LINE_BYTES], uint32_t bits)
{
    unsigned __int128 packed;
    memcpy(&packed, row, sizeof packed);
    for (uint32_t i = 0; i < HD_LINE_BYTES; i++)
        row[i] = (uint8_t)((uint64_t)(packed >> bits * i) & hd_low_bits(bits));
}

static void load_bytes(hd_warp *warp, const hd_helper_call *call, hd_matrix_rows form)
{
    uint8_t rows[HD_WARP_SIZE][HD_LINE_BYTES];
    for (uint32_t i = 0; i < HD_TILE * call->result_count; i++) {
        memcpy(rows[i], row_of(warp, call, i, NULL), HD_LINE_BYTES);
        if (form.element_bits < 8)
            spread_row(rows[i], form.element_bits);
    }
    /* A transposed matrix has 16 rows, and fills two registers. */
    for (uint32_t r = 0; r < call->result_count; r++) {
        for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
            uint8_t bytes[sizeof(uint64_t)] = {0};
            for (uint32_t i = 0, along = lane % 4 * 4; i < 4; i++, along++)
                bytes[i] = form.transposed ? rows[r / 2 * 16 + along][r % 2 * HD_TILE + lane / 4]
                                           : rows[r * HD_TILE + lane / 4][along];
            memcpy(&call->results[r][lane], bytes, sizeof bytes);
        }
    }
}

/* If the span from the lowest row to the highest is known to be allowed, no row needs a test of its
 * own. `heddle check` must still see each one. */
HD_INLINE bool knows_rows(const hd_warp *warp, const hd_helper_call *call, uint32_t count)
{
    int64_t lowest = INT64_MAX, highest = INT64_MIN, all_bits = 0;
    for (uint32_t i = 0; i < count; i++) {
        const int64_t address = (int64_t)call->operands[0][i];
        lowest = HD_MIN(lowest, address);
        highest = HD_MAX(highest, address);
        all_bits |= address;
    }
    return !warp->block->touch && all_bits >= 0 && all_bits % HD_LINE_BYTES == 0 &&
           hd_helper_knows(warp, call, (const void *)(uintptr_t)lowest,
                           (size_t)(highest - lowest) + HD_LINE_BYTES, false);
}

HD_VECTORIZED static void load_words(hd_warp *warp, const hd_helper_call *call, bool transposed)
{
    typedef uint32_t row_words __attribute__((vector_size(HD_LINE_BYTES)));
    typedef uint64_t row_lanes __attribute__((vector_size(2 * HD_LINE_BYTES)));
    const uint32_t count = HD_TILE * call->result_count;
    for (uint32_t i = knows_rows(warp, call, count) ? count : 0; i < count; i++)
        row_of(warp, call, i, NULL);
    for (size_t r = 0; r < call->result_count; r++) {
        row_words rows[HD_TILE];
#pragma GCC unroll 8
        for (size_t g = 0; g < HD_TILE; g++)
            memcpy(&rows[g], (const void *)(uintptr_t)call->operands[0][HD_TILE * r + g],
                   HD_LINE_BYTES);
        uint64_t *result = call->results[r];
        if (transposed) {
            hd_words tile;
            memcpy(&tile, rows, sizeof tile);
            hd_transpose_tile(&tile);
            HD_EACH_LANE (lane)
                result[lane] = tile.u[lane];
            continue;
        }
#pragma GCC unroll 8
        for (size_t g = 0; g < HD_TILE; g++) {
            const row_lanes lanes = __builtin_convertvector(rows[g], row_lanes);
            memcpy(&result[4 * g], &lanes, sizeof lanes);
        }
    }
}

void hd_helper_matrix_rows_load(hd_warp *warp, const hd_helper_call *call)
{
    hd_require_whole_warp(warp, call);
    const hd_matrix_rows form = {.modifier = call->modifier};
    if (form.element_bits <= 8)
        load_bytes(warp, call, form);
    else
        load_words(warp, call, form.transposed);
}

/* Lane 4g + t has bytes g and g + 8 of rows 2t and 2t + 1. */
static void transpose_bytes(hd_words *tile)
{
    uint8_t rows[HD_TILE][HD_LINE_BYTES];
    for (uint32_t lane = 0; lane < HD_WARP_SIZE; lane++) {
        for (uint32_t i = 0; i < 4; i++)
            rows[lane % 4 * 2 + i % 2][lane / 4 + i / 2 * 8] = (uint8_t)(tile->u[lane] >> 8 * i);
    }
    memcpy(tile, rows, sizeof rows);
}

void hd_helper_matrix_rows_store(hd_warp *warp, const hd_helper_call *call)
{
    hd_require_whole_warp(warp, call);
    const hd_matrix_rows form = {.modifier = call->modifier};
    for (uint32_t r = 0; r + 1 < call->operand_count; r++) {
        hd_words tile;
        hd_narrow_lanes(&tile, call->operands[1 + r]);
        if (form.element_bits == 8)
            transpose_bytes(&tile);
        else if (form.transposed)
            hd_transpose_tile(&tile);
        for (uint32_t g = 0; g < HD_TILE; g++)
            memcpy(row_of(warp, call, HD_TILE * r + g, &tile.u[4 * g]), &tile.u[4 * g],
                   HD_LINE_BYTES);
    }
}
