/* Operations on tensors element by element. All are c = op(alpha a, alpha2 b) + beta c, where a and
 * b are repeated along any axis in which they have one element. */
#include "libraries/dnn/tensor.h"

#include "arch/vectors.h"

#include <math.h>

/* After those of cudnnOpTensorOp_t: a alone, and no operand but alpha. */
enum { COPY = CUDNN_OP_TENSOR_NOT + 1, FILL };
enum { RUN = 512, ELEMENTS_PER_PART = 1 << 15 };

typedef struct job {
    hd_dnn_tensor a, b, c; /* an operand with no address is not read */
    double alpha, alpha2, beta;
    int op;
    bool keeps_nan;
} job;

static void declare(hd_host_run *run, void *arguments)
{
    const job *work = arguments;
    if ((!work->a.address || hd_dnn_declare(run, &work->a, false)) &&
        (!work->b.address || hd_dnn_declare(run, &work->b, false)))
        hd_dnn_declare(run, &work->c, true);
}

static hd_dnn_line line_of(const hd_dnn_tensor *tensor, int64_t index, int64_t count)
{
    return (hd_dnn_line){hd_dnn_offset(tensor, 0, tensor->rank, index),
                         tensor->stride[tensor->rank - 1], count};
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `real` is a type */
#define EACH(value)                                                                       \
    _Pragma("omp simd") for (int64_t i = 0; i < count; i++)                               \
    {                                                                                     \
        __attribute__((unused)) const __typeof__(*a) x = alpha * a[i], y = alpha2 * b[i]; \
        a[i] = (value);                                                                   \
    }
#define COMBINE(real, suffix, root)                                                      \
    HD_FOR_EACH_LEVEL                                                                    \
    static void combine_##real(const job *work, int64_t index, int64_t count)            \
    {                                                                                    \
        static const real zeros[RUN];                                                    \
        const real alpha = (real)work->alpha, alpha2 = (real)work->alpha2;               \
        const bool keeps_nan = work->keeps_nan;                                          \
        real a[RUN], loaded_b[RUN];                                                      \
        const real *b = work->b.address ? loaded_b : zeros;                              \
        if (work->a.address)                                                             \
            hd_dnn_load##suffix(&work->a, line_of(&work->a, index, count), a);           \
        else                                                                             \
            for (int64_t i = 0; i < count; i++)                                          \
                a[i] = work->op == FILL;                                                 \
        if (work->b.address)                                                             \
            hd_dnn_load##suffix(&work->b, line_of(&work->b, index, count), loaded_b);    \
        switch (work->op) {                                                              \
        case CUDNN_OP_TENSOR_ADD: EACH(x + y) break;                                     \
        case CUDNN_OP_TENSOR_MUL: EACH(x *y) break;                                      \
        case CUDNN_OP_TENSOR_MIN: EACH(x < y || isnan(keeps_nan ? x : y) ? x : y) break; \
        case CUDNN_OP_TENSOR_MAX: EACH(x > y || isnan(keeps_nan ? x : y) ? x : y) break; \
        case CUDNN_OP_TENSOR_SQRT: EACH(root(x)) break;                                  \
        case CUDNN_OP_TENSOR_NOT: EACH(1 - x) break;                                     \
        default: EACH(x) break;                                                          \
        }                                                                                \
        hd_dnn_store##suffix(&work->c, line_of(&work->c, index, count), a,               \
                             (hd_dnn_blend){1, work->beta});                             \
    }
/* NOLINTEND(bugprone-macro-parentheses) */
COMBINE(float, _floats, sqrtf)
COMBINE(double, , sqrt)

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const job *work = arguments;
    const int64_t length = work->c.size[work->c.rank - 1],
                  first = (int64_t)part * ELEMENTS_PER_PART,
                  end = HD_MIN(first + ELEMENTS_PER_PART, hd_dnn_count(&work->c, 0, work->c.rank));
    (void)run;
    for (int64_t index = first, count; index < end; index += count) {
        count = HD_MIN(HD_MIN(length - index % length, end - index), RUN);
        (work->c.type == CUDA_R_64F ? combine_double : combine_float)(work, index, count);
    }
}

/* Gives an operand c's sizes, with strides of 0 where it repeats. */
static bool stretch(hd_dnn_tensor *operand, const hd_dnn_tensor *c)
{
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++) {
        if (!operand->address || operand->size[axis] == 1)
            operand->stride[axis] = 0;
        else if (operand->size[axis] != c->size[axis])
            return false;
        operand->size[axis] = c->size[axis];
    }
    return true;
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, job *work)
{
    static const hd_host_code code = {declare, .run_part = run_part};
    if (!stretch(&work->a, &work->c) || !stretch(&work->b, &work->c))
        return hd_dnn_reject(caller->name, "operands each of whose sizes is the result's, or 1");
    /* As with beta, a factor of 0 keeps a NaN out. */
    if (work->alpha == 0)
        work->a.address = NULL;
    if (work->alpha2 == 0)
        work->b.address = NULL;
    hd_dnn_join_axes((hd_dnn_tensor *[]){&work->c, &work->a, &work->b}, 3);
    const int64_t count = hd_dnn_count(&work->c, 0, work->c.rank);
    return hd_dnn_launch(caller, &code, hd_parts_for((uint64_t)count, ELEMENTS_PER_PART), work,
                         sizeof *work, 0);
}

static cudnnStatus_t take_copy(const char *name, const void *alpha, cudnnTensorDescriptor_t aDesc,
                               const void *A, const void *beta, cudnnTensorDescriptor_t cDesc,
                               void *C, job *work)
{
    *work = (job){.op = COPY};
    HD_DNN_NEED(alpha && beta);
    HD_DNN_TRY(hd_dnn_input(name, aDesc, A, &work->a));
    HD_DNN_TRY(hd_dnn_output(name, cDesc, C, &work->c));
    if ((work->a.type == CUDA_R_64F) != (work->c.type == CUDA_R_64F))
        return hd_dnn_reject(name, "tensors that are all of doubles, if any is");
    work->alpha = hd_dnn_factor(alpha, work->c.type);
    work->beta = hd_dnn_factor(beta, work->c.type);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnAddTensor(cudnnHandle_t handle, const void *alpha, cudnnTensorDescriptor_t aDesc,
                             const void *A, const void *beta, cudnnTensorDescriptor_t cDesc,
                             void *C)
{
    HD_DNN_ENTER(handle);
    job work;
    HD_DNN_TRY(take_copy(name, alpha, aDesc, A, beta, cDesc, C, &work));
    return launch(&caller, &work);
}

cudnnStatus_t cudnnTransformTensor(cudnnHandle_t handle, const void *alpha,
                                   cudnnTensorDescriptor_t xDesc, const void *x, const void *beta,
                                   cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    job work;
    HD_DNN_TRY(take_copy(name, alpha, xDesc, x, beta, yDesc, y, &work));
    if (!hd_dnn_same_sizes(&work.a, &work.c))
        return hd_dnn_reject(name, "an x and a y of the same sizes");
    return launch(&caller, &work);
}

cudnnStatus_t cudnnSetTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t yDesc, void *y,
                             const void *valuePtr)
{
    HD_DNN_ENTER(handle);
    job work = {.op = FILL};
    HD_DNN_NEED(valuePtr);
    HD_DNN_TRY(hd_dnn_output(name, yDesc, y, &work.c));
    work.alpha = __real__ hd_load_element(valuePtr, work.c.type);
    return launch(&caller, &work);
}

cudnnStatus_t cudnnScaleTensor(cudnnHandle_t handle, cudnnTensorDescriptor_t yDesc, void *y,
                               const void *alpha)
{
    HD_DNN_ENTER(handle);
    job work = {.op = COPY};
    HD_DNN_NEED(alpha);
    HD_DNN_TRY(hd_dnn_output(name, yDesc, y, &work.c));
    work.a = work.c;
    work.alpha = hd_dnn_factor(alpha, work.c.type);
    return launch(&caller, &work);
}

typedef struct operation {
    hd_object object;
    cudnnOpTensorOp_t op;
    cudnnDataType_t computeType;
    cudnnNanPropagation_t nan;
} operation;

static const hd_object_type operation_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(OpTensor, operation, operation_type)

cudnnStatus_t cudnnSetOpTensorDescriptor(cudnnOpTensorDescriptor_t opTensorDesc,
                                         cudnnOpTensorOp_t op, cudnnDataType_t compType,
                                         cudnnNanPropagation_t nanOpt)
{
    const char *name = __func__;
    operation *found;
    cudaDataType type;
    HD_DNN_FIND(found, opTensorDesc, operation_type);
    HD_DNN_NEED(op <= CUDNN_OP_TENSOR_NOT && nanOpt <= CUDNN_PROPAGATE_NAN);
    HD_DNN_TRY(hd_dnn_type_of(name, compType, &type));
    found->op = op;
    found->computeType = compType;
    found->nan = nanOpt;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetOpTensorDescriptor(cudnnOpTensorDescriptor_t opTensorDesc,
                                         cudnnOpTensorOp_t *op, cudnnDataType_t *compType,
                                         cudnnNanPropagation_t *nanOpt)
{
    const char *name = __func__;
    const operation *found;
    HD_DNN_FIND(found, opTensorDesc, operation_type);
    HD_DNN_GIVE(op, found->op);
    HD_DNN_GIVE(compType, found->computeType);
    HD_DNN_GIVE(nanOpt, found->nan);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnOpTensor(cudnnHandle_t handle, cudnnOpTensorDescriptor_t opTensorDesc,
                            const void *alpha1, cudnnTensorDescriptor_t aDesc, const void *A,
                            const void *alpha2, cudnnTensorDescriptor_t bDesc, const void *B,
                            const void *beta, cudnnTensorDescriptor_t cDesc, void *C)
{
    HD_DNN_ENTER(handle);
    const operation *found;
    job work;
    HD_DNN_FIND(found, opTensorDesc, operation_type);
    HD_DNN_TRY(take_copy(name, alpha1, aDesc, A, beta, cDesc, C, &work));
    work.op = (int)found->op;
    work.keeps_nan = found->nan == CUDNN_PROPAGATE_NAN;
    if (found->op < CUDNN_OP_TENSOR_SQRT) {
        HD_DNN_NEED(alpha2);
        HD_DNN_TRY(hd_dnn_input(name, bDesc, B, &work.b));
        if (work.b.type != work.a.type)
            return hd_dnn_reject(name, "an A and a B of one type");
        work.alpha2 = hd_dnn_factor(alpha2, work.c.type);
    }
    return launch(&caller, &work);
}
