#include "libraries/dnn/tensor.h"

#include "arch/vectors.h"
#include "libraries/common/matrix.h"

#include <string.h>

bool hd_dnn_same_sizes(const hd_dnn_tensor *a, const hd_dnn_tensor *b)
{
    return !memcmp(a->size, b->size, sizeof a->size);
}

/* Its axes of more than one element, from the least stride to the greatest. */
static hd_dnn_tensor sorted(const hd_dnn_tensor *tensor)
{
    hd_dnn_tensor result = {0};
    for (int axis = 0; axis < tensor->rank; axis++) {
        if (tensor->size[axis] == 1)
            continue;
        int place = result.rank++;
        for (; place && result.stride[place - 1] > tensor->stride[axis]; place--) {
            result.size[place] = result.size[place - 1];
            result.stride[place] = result.stride[place - 1];
        }
        result.size[place] = tensor->size[axis];
        result.stride[place] = tensor->stride[axis];
    }
    return result;
}

bool hd_dnn_overlaps_itself(const hd_dnn_tensor *tensor)
{
    const hd_dnn_tensor axes = sorted(tensor);
    int64_t extent = 1;
    for (int axis = 0; axis < axes.rank; axis++) {
        if (axes.stride[axis] < extent)
            return true;
        extent += (axes.size[axis] - 1) * axes.stride[axis];
    }
    return false;
}

void hd_dnn_join_axes(hd_dnn_tensor *const *tensors, int count)
{
    const hd_dnn_tensor leader = *tensors[0];
    int order[CUDNN_DIM_MAX], axes = 0;
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++) {
        if (leader.size[axis] == 1)
            continue;
        int place = axes++;
        for (; place && leader.stride[order[place - 1]] < leader.stride[axis]; place--)
            order[place] = order[place - 1];
        order[place] = axis;
    }
    bool joins[CUDNN_DIM_MAX] = {false};
    for (int i = 1; i < axes; i++) {
        joins[i] = true;
        for (int t = 0; t < count; t++)
            joins[i] &= tensors[t]->stride[order[i - 1]] ==
                        tensors[t]->stride[order[i]] * leader.size[order[i]];
    }
    for (int t = 0; t < count; t++) {
        hd_dnn_tensor joined = {tensors[t]->address, tensors[t]->type, .rank = !axes};
        for (int axis = 0; axis < CUDNN_DIM_MAX; axis++)
            joined.size[axis] = joined.stride[axis] = 1;
        for (int i = 0; i < axes; i++) {
            joined.rank += !joins[i];
            joined.size[joined.rank - 1] *= leader.size[order[i]];
            joined.stride[joined.rank - 1] = tensors[t]->stride[order[i]];
        }
        *tensors[t] = joined;
    }
}

bool hd_dnn_declare(hd_host_run *run, const hd_dnn_tensor *tensor, bool writes)
{
    const hd_dnn_tensor axes = sorted(tensor);
    const size_t bytes = hd_element_bytes(tensor->type);
    int64_t extent = 1, rows = 1;
    int axis = 0;
    for (; axis < axes.rank && axes.stride[axis] <= extent; axis++)
        extent += (axes.size[axis] - 1) * axes.stride[axis];
    const int64_t pitch = axis < axes.rank ? axes.stride[axis] : extent;
    for (; axis < axes.rank && axes.stride[axis] == rows * pitch; axis++)
        rows *= axes.size[axis];
    for (int64_t i = 0, count = hd_dnn_count(&axes, axis, axes.rank); i < count; i++) {
        const char *first =
            tensor->address + hd_dnn_offset(&axes, axis, axes.rank, i) * (int64_t)bytes;
        if (!hd_declare_elements(run, hd_matrix_range(first, extent, rows, pitch, bytes), bytes,
                                 writes))
            return false;
    }
    return true;
}

double hd_dnn_factor(const void *factor, cudaDataType type)
{
    return __real__ hd_load_element(factor, type == CUDA_R_64F ? type : CUDA_R_32F);
}

cudnnStatus_t hd_dnn_take_blend(const char *name, const void *alpha, const void *beta,
                                cudaDataType type, hd_dnn_blend *blend)
{
    HD_DNN_NEED(alpha && beta);
    *blend = (hd_dnn_blend){hd_dnn_factor(alpha, type), hd_dnn_factor(beta, type)};
    return CUDNN_STATUS_SUCCESS;
}

/* Halves go through buffers of this many. */
enum { PIECE = 256 };

/* Runs the statement for each `i` below `count`, with `at` as i times the stride. */
#define ALONG(stride, count, statement)                                   \
    do {                                                                  \
        if ((stride) == 1) {                                              \
            _Pragma("omp simd") for (int64_t i = 0; i < (count); i++)     \
            {                                                             \
                const int64_t at = i;                                     \
                statement;                                                \
            }                                                             \
        } else {                                                          \
            for (int64_t i = 0, at = 0; i < (count); i++, at += (stride)) \
                statement;                                                \
        }                                                                 \
    } while (0)

static hd_dnn_line piece_of(hd_dnn_line line, int64_t done)
{
    return (hd_dnn_line){line.offset + done * line.stride, line.stride,
                         HD_MIN(line.count - done, PIECE)};
}

static void load_halves(const hd_dnn_tensor *tensor, hd_dnn_line piece, float *to)
{
    const uint16_t *from = (const uint16_t *)tensor->address + piece.offset;
    uint16_t gathered[PIECE];
    if (piece.stride != 1) {
        for (int64_t i = 0; i < piece.count; i++)
            gathered[i] = from[i * piece.stride];
        from = gathered;
    }
    hd_to_floats(to, from, tensor->type, (size_t)piece.count);
}

static void store_halves(const hd_dnn_tensor *tensor, hd_dnn_line piece, const float *from)
{
    uint16_t *to = (uint16_t *)tensor->address + piece.offset, narrowed[PIECE];
    hd_from_floats(piece.stride == 1 ? to : narrowed, from, tensor->type, (size_t)piece.count);
    for (int64_t i = 0; piece.stride != 1 && i < piece.count; i++)
        to[i * piece.stride] = narrowed[i];
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` and `stored` are types */
#define LOAD_FROM(stored, real)    \
    ALONG(line.stride, line.count, \
          to[i] = (real)((const stored *)tensor->address)[line.offset + at])

#define STORE_TO(stored)                                                                        \
    do {                                                                                        \
        stored *to = (stored *)tensor->address + line.offset;                                   \
        if (beta == 0)                                                                          \
            ALONG(line.stride, line.count, to[at] = (stored)(alpha * from[i]));                 \
        else                                                                                    \
            ALONG(line.stride, line.count, to[at] = (stored)(alpha * from[i] + beta * to[at])); \
    } while (0)

#define ACCESS(suffix, real)                                                                   \
    HD_FOR_EACH_LEVEL                                                                          \
    void hd_dnn_load##suffix(const hd_dnn_tensor *tensor, hd_dnn_line line, real *to)          \
    {                                                                                          \
        if (tensor->type == CUDA_R_32F)                                                        \
            LOAD_FROM(float, real);                                                            \
        else if (tensor->type == CUDA_R_64F)                                                   \
            LOAD_FROM(double, real);                                                           \
        else                                                                                   \
            for (int64_t done = 0; done < line.count; done += PIECE) {                         \
                const hd_dnn_line piece = piece_of(line, done);                                \
                float values[PIECE];                                                           \
                load_halves(tensor, piece, values);                                            \
                ALONG(1, piece.count, to[done + at] = values[i]);                              \
            }                                                                                  \
    }                                                                                          \
                                                                                               \
    HD_FOR_EACH_LEVEL                                                                          \
    void hd_dnn_store##suffix(const hd_dnn_tensor *tensor, hd_dnn_line line, const real *from, \
                              hd_dnn_blend blend)                                              \
    {                                                                                          \
        const real alpha = (real)blend.alpha, beta = (real)blend.beta;                         \
        if (tensor->type == CUDA_R_32F)                                                        \
            STORE_TO(float);                                                                   \
        else if (tensor->type == CUDA_R_64F)                                                   \
            STORE_TO(double);                                                                  \
        else                                                                                   \
            for (int64_t done = 0; done < line.count; done += PIECE) {                         \
                const hd_dnn_line piece = piece_of(line, done);                                \
                float values[PIECE];                                                           \
                if (beta == 0) {                                                               \
                    ALONG(1, piece.count, values[i] = (float)(alpha * from[done + at]));       \
                } else {                                                                       \
                    load_halves(tensor, piece, values);                                        \
                    ALONG(1, piece.count,                                                      \
                          values[i] = (float)(alpha * from[done + at] + beta * values[i]));    \
                }                                                                              \
                store_halves(tensor, piece, values);                                           \
            }                                                                                  \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

ACCESS(, double)
ACCESS(_floats, float)
