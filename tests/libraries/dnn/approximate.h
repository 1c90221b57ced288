/* For layers whose results are rounded: tensors of fractions, and comparisons with a tolerance. */
#ifndef HD_TESTS_LIBRARIES_DNN_APPROXIMATE_H
#define HD_TESTS_LIBRARIES_DNN_APPROXIMATE_H

#include "tests/libraries/dnn/operands.h"

#include <math.h>

/* The two arguments that a call takes for a tensor. */
#define HD_TENSOR(operand) (operand)->descriptor, (operand)->memory

/* A handle on a stream of its own, for a case's fixture. */
extern cudnnHandle_t hd_handle;
extern cudaStream_t hd_stream;
void hd_start_dnn(void);

/* Its values are within `spread` of 0, and are what its memory holds. It lasts until the test ends.
 */
hd_operand *hd_fractions(cudnnDataType_t type, int layout, int rank, const int *size,
                         double spread);
/* With the type and sizes of another. */
hd_operand *hd_fractions_like(const hd_operand *model, int layout);
/* Copies `values` to its memory, and rounds them to match. */
void hd_round_operand(hd_operand *operand);
/* Zeros, which last until the test ends. */
double *hd_new_doubles(int count);

/* It must hold `values` plus alpha times `results`, with its gaps as they were. Then `values` are
 * what it does hold. */
void hd_check_near(hd_operand *operand, double alpha, const double *results, const char *what);

/* A sum of a layer's results, each weighted by its dy, worked out on the host from `values`. */
typedef double hd_loss(const void *layer);
double hd_weighted_sum(const hd_operand *weights, const double *results);

/* The same for the gradient of `loss` at `argument`, by finite differences in random directions. */
void hd_check_gradient(hd_operand *gradient, double alpha, hd_operand *argument, hd_loss *loss,
                       const void *layer, const char *what);

/* Runs `test` in a process with one worker and in one with three. All that it checks must come out
 * the same, bit for bit. Call it before the driver has started. */
void hd_check_any_workers(void (*test)(int), int row);

#endif
