/* The helpers for wmma.load, wmma.store and ldmatrix. */
#include "device/matrix/matrix.h"

#include "device/vectorize.h"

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

void hd_helper_matrix_rows_load(hd_warp *warp, const hd_helper_call *call)
{
    hd_require_whole_warp(warp, call);
    for (uint32_t r = 0; r < call->result_count; r++) {
        uint16_t rows[8][8];
        for (uint32_t g = 0; g < 8; g++) {
            uint64_t address = call->operands[0][8 * r + g];
            check_alignment(warp, call, 8 * r + g, address, sizeof rows[g]);
            hd_helper_touch(warp, call, 8 * r + g, (const void *)(uintptr_t)address, sizeof rows[g],
                            false);
            memcpy(rows[g], (const void *)(uintptr_t)address, sizeof rows[g]);
        }
        uint32_t pairs[HD_WARP_SIZE];
        if (call->modifier) {
            for (uint32_t t = 0; t < 4; t++) {
                for (uint32_t g = 0; g < 8; g++)
                    pairs[4 * g + t] = rows[2 * t][g] | (uint32_t)rows[2 * t + 1][g] << 16;
            }
        } else {
            memcpy(pairs, rows, sizeof pairs);
        }
        uint64_t *result = call->results[r];
        HD_EACH_LANE (lane)
            result[lane] = pairs[lane];
    }
}
