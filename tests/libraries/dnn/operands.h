/* Tensors of small whole numbers in any layout. Their sums are exact in any order, so results are
 * compared bit for bit. */
#ifndef HD_TESTS_LIBRARIES_DNN_OPERANDS_H
#define HD_TESTS_LIBRARIES_DNN_OPERANDS_H

#include "tests/libraries/support.h"

#include <cudnn.h>

enum { HD_TEST_TYPES = 4 };
extern const cudnnDataType_t hd_test_types[HD_TEST_TYPES];

typedef enum hd_test_layout {
    HD_CHANNELS_FIRST,
    HD_CHANNELS_LAST,
    HD_FIRST_WITH_GAPS, /* after each row, plane, channel and image */
    HD_LAST_WITH_GAPS,
    HD_REVERSED, /* the batch changes fastest, and takes every other element */
    HD_TEST_LAYOUTS
} hd_test_layout;

typedef struct hd_operand {
    cudnnDataType_t type;
    int rank, size[CUDNN_DIM_MAX], stride[CUDNN_DIM_MAX];
    int count, extent;
    cudnnTensorDescriptor_t descriptor;
    void *memory;
    double *values; /* what it should hold, with the last axis changing fastest */
} hd_operand;

/* Its gaps hold NaNs. */
hd_operand hd_new_operand(cudnnDataType_t type, hd_test_layout layout, int rank, const int *size);
void hd_free_operand(hd_operand *operand);

/* Copies `values` to its memory. */
void hd_write_operand(const hd_operand *operand);
void hd_read_operand(const hd_operand *operand, double *to);
/* Multiplies `values` by beta. If that is 0, its memory is filled with NaNs, which must not show.
 */
void hd_prepare_result(hd_operand *operand, double beta);
/* Its memory must hold `values`, as its type rounds them, and its gaps must be as they were. */
void hd_check_operand(const hd_operand *operand, const char *what);

/* The index in `small`, which repeats along its axes of size 1, of an element of `large`. */
int hd_repeated_index(const hd_operand *small, const hd_operand *large, int index);

/* A pointer to a factor of the type that such tensors take. */
#define HD_FACTOR(type, value) \
    ((type) == CUDNN_DATA_DOUBLE ? (void *)&(double){value} : (void *)&(float){(float)(value)})

#endif
