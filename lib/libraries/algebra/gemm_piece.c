#include "libraries/algebra/gemm_piece.h"

#include "arch/processor.h"
#include "arch/vectors.h"

enum {
    /* A copy should stay in the core's cache until it is used. Also, floats hold any sum of up to
     * 1024 products of 8-bit integers exactly. */
    COPIED_DEPTH = 256,
    /* Columns of a copy that are a power of two apart would share their sets in the cache. */
    PADDING = 16,
    /* See take_in_stretches. */
    THIN = 32,
    STRETCH = 512,
    /* See take_in_strips. Doubles gain from it only in a tile with a NARROW side. */
    STRIP_BYTES = 256,
    STRIP_COLUMNS = 512,
    STRIP_DEPTH = 128,
    MANY_PASSES = 4,
    KERNEL_COLUMNS = 6,
    NEAR_BYTES = 2048,
    NARROW = 128,
};

bool hd_gemm_is_native(const hd_gemm_matrix *matrix, cudaDataType type)
{
    return matrix->type == type && !matrix->order && !matrix->plane &&
           matrix->leading <= HD_GEMM_LONGEST;
}

/* A tile with a THIN side takes the time of reading its larger operand. That is taken in blocks of
 * STRETCH elements that lie side by side, by THIN. */
static void take_in_stretches(const hd_gemm *gemm, hd_gemm_method *method)
{
    hd_gemm_shape *block = &method->block;
    const bool is_tall = block->m > block->n,
               lies_along_k = is_tall ? gemm->a.transposed : !gemm->b.transposed;
    int64_t *const longer = is_tall ? &block->m : &block->n;
    block->k = lies_along_k || *longer <= THIN ? STRETCH : THIN;
    *longer = HD_MIN(*longer, lies_along_k ? THIN : STRETCH);
}

static bool is_near(const hd_gemm_matrix *matrix, size_t bytes)
{
    return matrix->leading <= NEAR_BYTES / (int64_t)bytes;
}

/* On some processors, OpenBLAS has kernels that read a product of up to `volume` where it lies.
 * They are as fast as its others for doubles and faster for floats, as long as A is not transposed
 * and both operands are in the cache. So they get a strip of A at a time, as wide as their
 * registers, and a multiple of their KERNEL_COLUMNS of B. Copying those costs less than packing,
 * and nothing where they had to be converted anyway. D's tile is copied too, if the strips make
 * MANY_PASSES over it. Columns that are NEAR_BYTES apart need no copy. */
static void take_in_strips(const hd_gemm *gemm, hd_gemm_method *method, int64_t volume)
{
    hd_gemm_shape *block = &method->block;
    const int64_t rows = HD_MIN(block->m, STRIP_BYTES / (int64_t)method->bytes);
    method->untransposes_a = gemm->a.transposed;
    method->copies_a |= !gemm->a.transposed && !is_near(&gemm->a, method->bytes);
    method->copies_b |=
        !is_near(&gemm->b, method->bytes) && (rows < block->m || gemm->b.transposed);
    *block = (hd_gemm_shape){rows, HD_MIN(block->n, STRIP_COLUMNS),
                             HD_MIN(gemm->cuts.depth, STRIP_DEPTH)};
    method->copies_d =
        !is_near(&gemm->d, method->bytes) && gemm->cuts.depth > MANY_PASSES * block->k;
    method->call_columns = volume / (rows * block->k) / KERNEL_COLUMNS * KERNEL_COLUMNS;
}

static size_t bytes_of_copy(int64_t rows, int64_t columns, size_t bytes)
{
    return hd_round_up((uint64_t)(rows * columns + PADDING * HD_MAX(rows, columns)) * bytes, 64);
}

size_t hd_gemm_most_scratch(int64_t side, cudaDataType type)
{
    return 4 * bytes_of_copy(side, side, hd_element_bytes(type));
}

hd_gemm_method hd_gemm_choose_method(const hd_gemm *gemm)
{
    static const int64_t volumes[HD_LEVEL_COUNT] = {HD_OPENBLAS_UNPACKED};
    const hd_gemm_cuts *cuts = &gemm->cuts;
    const cudaDataType type = gemm->sum_type == CUDA_R_32I ? CUDA_R_32F : gemm->sum_type;
    hd_gemm_method method = {type, hd_element_bytes(type), .call_columns = cuts->columns,
                             .copies_a = !hd_gemm_is_native(&gemm->a, type),
                             .copies_b = !hd_gemm_is_native(&gemm->b, type)};
    const bool copies = method.copies_a || method.copies_b;
    hd_gemm_shape *block = &method.block;
    *block = (hd_gemm_shape){cuts->rows, cuts->columns, copies ? COPIED_DEPTH : HD_GEMM_LONGEST};
    const int64_t shorter = HD_MIN(block->m, block->n), volume = volumes[hd_processor_level()];
    if (shorter <= THIN) {
        if (shorter > 1 || copies)
            take_in_stretches(gemm, &method);
    } else if (volume && (type == CUDA_R_32F || (type == CUDA_R_64F && shorter <= NARROW))) {
        take_in_strips(gemm, &method, volume);
    }
    block->k = HD_MIN(block->k, cuts->depth);

    const size_t of_a = bytes_of_copy(block->m, block->k, method.bytes),
                 of_b = bytes_of_copy(block->k, block->n, method.bytes),
                 of_sums = bytes_of_copy(block->m, block->n, method.bytes);
    method.b_copy = method.copies_a * of_a;
    method.a_untransposed = method.b_copy + method.copies_b * of_b;
    method.float_sums = method.a_untransposed + method.untransposes_a * of_a;
    method.scratch_bytes = method.float_sums + (type != gemm->sum_type) * of_sums;
    return method;
}

HD_INLINE hd_gemm_block block_at(hd_gemm_block whole, int64_t row, int64_t column, size_t bytes)
{
    whole.first +=
        (whole.transposed ? column + row * whole.leading : row + column * whole.leading) *
        (int64_t)bytes;
    return whole;
}

HD_INLINE hd_gemm_target target_at(hd_gemm_target whole, int64_t row, int64_t column, size_t bytes)
{
    whole.first += (row + column * whole.leading) * (int64_t)bytes;
    return whole;
}

/* `columns` runs like `first`, where they lie or, if `copy` is not null, there, the same way
 * round. */
HD_INLINE hd_gemm_block take_block(const hd_gemm_method *method, const hd_gemm_matrix *matrix,
                                   hd_gemm_run first, int64_t columns, char *copy)
{
    hd_gemm_block taken = {copy, matrix->leading, matrix->transposed,
                           matrix->conjugated && hd_is_complex(method->type)};
    if (!copy) {
        taken.first = hd_gemm_entry(matrix, first.entry, method->bytes);
        return block_at(taken, first.row, first.column, method->bytes);
    }
    hd_gemm_matrix in_memory = *matrix;
    in_memory.transposed = false;
    hd_gemm_run run = first;
    if (matrix->transposed) {
        run = (hd_gemm_run){first.entry, first.column, first.row, columns};
        columns = first.count;
    }
    taken.leading = run.count + (run.count * (int64_t)method->bytes > STRIP_BYTES ? PADDING : 0);
    hd_gemm_copy_out(&in_memory, run, columns, copy, taken.leading, method->type);
    return taken;
}

static hd_gemm_block take_a(const hd_gemm *gemm, const hd_gemm_method *method, hd_gemm_run first,
                            int64_t depth, char *scratch)
{
    const hd_gemm_block a =
        take_block(method, &gemm->a, first, depth, method->copies_a ? scratch : NULL);
    if (!method->untransposes_a)
        return a;
    hd_gemm_untranspose(method->type, a, first.count, depth, scratch + method->a_untransposed);
    return (hd_gemm_block){scratch + method->a_untransposed, .leading = first.count};
}

/* They wrap around, as a GPU's do. */
HD_FOR_EACH_LEVEL
static void add_as_integers(hd_gemm_target to, const float *from, hd_gemm_shape size)
{
    const uint32_t kept = to.beta == 0 ? 0 : UINT32_MAX;
    for (int64_t j = 0; j < size.n; j++, from += size.m) {
        uint32_t *const sums = (uint32_t *)to.first + j * to.leading;
#pragma omp simd
        for (int64_t i = 0; i < size.m; i++)
            sums[i] = (sums[i] & kept) + (uint32_t)(int32_t)from[i];
    }
}

HD_INLINE void multiply_blocks(const hd_gemm_method *method, hd_gemm_shape size, hd_gemm_block a,
                               hd_gemm_block b, hd_gemm_target to)
{
    for (int64_t j = 0; j < size.n; j += method->call_columns)
        hd_gemm_call(method->type,
                     (hd_gemm_shape){size.m, HD_MIN(method->call_columns, size.n - j), size.k}, a,
                     block_at(b, 0, j, method->bytes), target_at(to, 0, j, method->bytes));
}

void hd_gemm_multiply(const hd_gemm *gemm, const hd_gemm_method *method, const hd_gemm_piece *piece,
                      hd_gemm_target target, char *scratch)
{
    const hd_gemm_shape most = method->block;
    char *const float_sums = scratch + method->float_sums;
    hd_gemm_block a = {0};
    for (int64_t l = 0; l < piece->depth; l += most.k, target.beta = 1)
        for (int64_t j = 0; j < piece->columns; j += most.n) {
            hd_gemm_shape size = {0, HD_MIN(most.n, piece->columns - j),
                                  HD_MIN(most.k, piece->depth - l)};
            const hd_gemm_block b =
                take_block(method, &gemm->b,
                           (hd_gemm_run){piece->entry, piece->start + l, piece->column + j, size.k},
                           size.n, method->copies_b ? scratch + method->b_copy : NULL);
            for (int64_t i = 0; i < piece->rows; i += most.m) {
                size.m = HD_MIN(most.m, piece->rows - i);
                /* With one block of rows, A's is still there. */
                if (!j || size.m < piece->rows)
                    a = take_a(
                        gemm, method,
                        (hd_gemm_run){piece->entry, piece->row + i, piece->start + l, size.m},
                        size.k, scratch);
                const hd_gemm_target to = target_at(target, i, j, method->bytes);
                if (gemm->sum_type == CUDA_R_32I) {
                    multiply_blocks(method, size, a, b, (hd_gemm_target){float_sums, size.m, 1, 0});
                    add_as_integers(to, (const float *)float_sums, size);
                } else {
                    multiply_blocks(method, size, a, b, to);
                }
            }
        }
}

bool hd_gemm_is_one_call(const hd_gemm *gemm, const hd_gemm_method *method)
{
    return !method->scratch_bytes && gemm->m <= method->block.m && gemm->k <= method->block.k &&
           gemm->n <= HD_MIN(method->block.n, method->call_columns);
}

void hd_gemm_multiply_entries(const hd_gemm *gemm, const hd_gemm_method *method, int64_t first,
                              int64_t end)
{
    for (hd_gemm_run run = {.entry = first}; run.entry < end; run.entry++)
        hd_gemm_call(method->type, (hd_gemm_shape){gemm->m, gemm->n, gemm->k},
                     take_block(method, &gemm->a, run, 0, NULL),
                     take_block(method, &gemm->b, run, 0, NULL),
                     (hd_gemm_target){hd_gemm_entry(&gemm->d, run.entry, method->bytes),
                                      gemm->d.leading, gemm->alpha, gemm->beta});
}
