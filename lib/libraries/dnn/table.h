/* A tensor seen as a *table*: some of its axes make the rows, and the others the columns. The
 * layers load a block of it as doubles, compute and store, so one loop serves every type and
 * layout. */
#ifndef HD_LIBRARIES_DNN_TABLE_H
#define HD_LIBRARIES_DNN_TABLE_H

#include "libraries/dnn/tensor.h"

/* About how many elements are worth a part of their own. */
enum { HD_DNN_PART_ELEMENTS = 32768 };

/* Each has at least one axis. Axes that follow on from each other in memory have become one. */
typedef struct hd_dnn_table {
    hd_dnn_tensor rows, columns;
} hd_dnn_table;

/* What a call's tensors have in common. Their tables take their axes in the order in which the
 * leader's lie in memory, so they agree about which element is which, whatever their layouts. */
typedef struct hd_dnn_form {
    const char *name; /* of the call */
    hd_dnn_tensor leader;
    unsigned row_axes; /* bit a puts axis a among the rows */
} hd_dnn_form;

enum { HD_DNN_BATCH = 1, HD_DNN_CHANNELS = 2, HD_DNN_ALL_AXES = (1 << CUDNN_DIM_MAX) - 1 };

cudnnStatus_t hd_dnn_lead(hd_dnn_form *form, const char *name, cudnnTensorDescriptor_t leader,
                          unsigned row_axes);
/* Keeps the axes in their own order instead, for a layer that gives the indices a meaning. */
cudnnStatus_t hd_dnn_lead_in_order(hd_dnn_form *form, const char *name,
                                   cudnnTensorDescriptor_t leader, unsigned row_axes);

hd_dnn_table hd_dnn_tabulate(const hd_dnn_form *form, const hd_dnn_tensor *tensor);

/* As hd_dnn_input and hd_dnn_output, for a tensor that must have the leader's sizes and type. */
cudnnStatus_t hd_dnn_input_table(const hd_dnn_form *form, cudnnTensorDescriptor_t descriptor,
                                 const void *address, hd_dnn_table *table);
cudnnStatus_t hd_dnn_output_table(const hd_dnn_form *form, cudnnTensorDescriptor_t descriptor,
                                  void *address, hd_dnn_table *table);

static inline int64_t hd_dnn_rows(const hd_dnn_table *table)
{
    return hd_dnn_count(&table->rows, 0, table->rows.rank);
}

static inline int64_t hd_dnn_columns(const hd_dnn_table *table)
{
    return hd_dnn_count(&table->columns, 0, table->columns.rank);
}

/* As hd_dnn_declare. */
bool hd_dnn_declare_table(hd_host_run *run, const hd_dnn_table *table, bool writes);

/* Its values are kept row after row, with no gaps. */
typedef struct hd_dnn_block {
    int64_t row, rows, column, columns;
} hd_dnn_block;

void hd_dnn_load_block(const hd_dnn_table *table, hd_dnn_block block, double *to);
void hd_dnn_store_block(const hd_dnn_table *table, hd_dnn_block block, const double *from,
                        hd_dnn_blend blend);

/* Runs the statement as vector code for each of a block's values, number `i`, in column `c`. */
#define HD_DNN_EACH(block, ...)                                                      \
    do {                                                                             \
        const int64_t each_rows = (block).rows, each_columns = (block).columns;      \
        if (each_columns == 1) {                                                     \
            const int64_t c = 0;                                                     \
            _Pragma("omp simd") for (int64_t i = 0; i < each_rows; i++) __VA_ARGS__; \
        } else {                                                                     \
            for (int64_t each_row = 0; each_row < each_rows; each_row++) {           \
                _Pragma("omp simd") for (int64_t c = 0; c < each_columns; c++)       \
                {                                                                    \
                    const int64_t i = each_row * each_columns + c;                   \
                    __VA_ARGS__;                                                     \
                }                                                                    \
            }                                                                        \
        }                                                                            \
    } while (0)

/* For each of a block's columns, adds the sum of its `a` to `sums`, and of a b to `products`. */
void hd_dnn_add_columns(hd_dnn_block block, const double *a, const double *b, double *sums,
                        double *products);

/* The greatest value in each column, of those that are numbers. */
void hd_dnn_find_maxima(hd_dnn_block block, const double *values, double *maxima);

/* How a table is cut into *bands* of whole columns. */
typedef struct hd_dnn_bands {
    int64_t rows, columns, width, count, per_part;
} hd_dnn_bands;

/* A band is one column if vector code does better down it, and otherwise at most `widest`. */
hd_dnn_bands hd_dnn_cut_bands(const hd_dnn_table *table, int64_t widest);

static inline uint64_t hd_dnn_parts_of_bands(const hd_dnn_bands *bands)
{
    return hd_parts_for((uint64_t)bands->count, (uint64_t)bands->per_part);
}

static inline hd_dnn_block hd_dnn_band(const hd_dnn_bands *bands, int64_t number)
{
    const int64_t column = number * bands->width;
    return (hd_dnn_block){0, bands->rows, column, HD_MIN(bands->width, bands->columns - column)};
}

#define HD_FOR_BANDS(number, bands, part)                      \
    for (int64_t number = (int64_t)(part) * (bands)->per_part; \
         number < HD_MIN(((int64_t)(part) + 1) * (bands)->per_part, (bands)->count); number++)

#endif
