/* The sums of one piece of a product, on the calling worker. */
#ifndef HD_LIBRARIES_ALGEBRA_GEMM_PIECE_H
#define HD_LIBRARIES_ALGEBRA_GEMM_PIECE_H

#include "libraries/algebra/gemm.h"
#include "libraries/algebra/gemm_call.h"

/* `rows` of A from `row`, by `columns` of B from `column`, over `depth` of k from `start`. */
typedef struct hd_gemm_piece {
    int64_t entry, row, column, start;
    int64_t rows, columns, depth;
} hd_gemm_piece;

/* How a product's pieces are fed to OpenBLAS. */
typedef struct hd_gemm_method {
    cudaDataType type; /* what it is given */
    size_t bytes;      /* of that, and of a sum */
    hd_gemm_shape block;
    int64_t call_columns;
    bool copies_a, copies_b, copies_d, untransposes_a;
    /* Where these lie in the scratch, after A's copy. */
    size_t b_copy, a_untransposed, float_sums, scratch_bytes;
} hd_gemm_method;

/* Whether OpenBLAS can take the matrix as it lies, for one of that type. */
bool hd_gemm_is_native(const hd_gemm_matrix *matrix, cudaDataType type);

hd_gemm_method hd_gemm_choose_method(const hd_gemm *gemm);

/* The most scratch that any method takes for a piece of that type with no longer side. */
size_t hd_gemm_most_scratch(int64_t side, cudaDataType type);

/* The piece must not be empty. For sums of integers, the target's alpha must be 1 and its beta 0.
 */
void hd_gemm_multiply(const hd_gemm *gemm, const hd_gemm_method *method, const hd_gemm_piece *piece,
                      hd_gemm_target target, char *scratch);

/* Whether an entry is one piece, which is one call of OpenBLAS. If its results also go straight to
 * D, the second does the entries from `first` to before `end`, with the least cost for each. */
bool hd_gemm_is_one_call(const hd_gemm *gemm, const hd_gemm_method *method);
void hd_gemm_multiply_entries(const hd_gemm *gemm, const hd_gemm_method *method, int64_t first,
                              int64_t end);

#endif
