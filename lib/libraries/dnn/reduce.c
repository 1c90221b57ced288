/* Reducing a tensor along the axes in which the result has one element, in doubles.
 *
 * The input is read along its closest axis. If that axis is kept, a run of results advances
 * together. Where there are few results, their terms are cut into *slices*, which a second step
 * joins in order. */
#include "libraries/dnn/tensor.h"

#include "arch/vectors.h"

#include <math.h>

enum { RUN = 256, TERMS_PER_PART = 1 << 15, ENOUGH_PARTS = 64 };

/* What some terms come to, and which of them it is if the operation picks one. */
typedef struct total {
    double value;
    int64_t index;
} total;

typedef struct job {
    hd_dnn_tensor a, c;
    /* The same memory, with only the axes that are kept, or only those that are not. The strides of
     * `numbered` give a result's place among the indices. */
    hd_dnn_tensor kept, results, numbered, terms;
    hd_dnn_blend blend;
    cudnnReduceTensorOp_t op;
    bool keeps_nan, is_joining;
    uint32_t *indices; /* may be null */
    int64_t width, runs_per_line, runs, runs_per_part;
    int64_t slices, terms_per_slice;
    total *totals; /* for each slice of each run, if there are several */
} job;

static bool picks(cudnnReduceTensorOp_t op)
{
    return op == CUDNN_REDUCE_TENSOR_MIN || op == CUDNN_REDUCE_TENSOR_MAX ||
           op == CUDNN_REDUCE_TENSOR_AMAX;
}

static bool multiplies(cudnnReduceTensorOp_t op)
{
    return op == CUDNN_REDUCE_TENSOR_MUL || op == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS;
}

static int64_t count_of(const hd_dnn_tensor *tensor)
{
    return hd_dnn_count(tensor, 0, tensor->rank);
}

static hd_dnn_line line_of(const hd_dnn_tensor *tensor, int64_t index, int64_t count)
{
    return (hd_dnn_line){hd_dnn_offset(tensor, 0, tensor->rank, index),
                         tensor->stride[tensor->rank - 1], count};
}

static void declare(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    const hd_dnn_tensor indices = {(char *)work->indices, CUDA_R_32U, 1, {count_of(&work->c)}, {1}};
    if (hd_dnn_declare(run, &work->a, false) && hd_dnn_declare(run, &work->c, true) &&
        (!work->indices || hd_dnn_declare(run, &indices, true)) && work->slices > 1)
        work->totals =
            hd_host_scratch(run, (size_t)(work->slices * work->runs * work->width), sizeof(total));
}

HD_FOR_EACH_LEVEL
static void load_terms(const job *work, hd_dnn_line line, double *x)
{
#define EACH(value) _Pragma("omp simd") for (int64_t i = 0; i < line.count; i++) x[i] = (value)
    hd_dnn_load(&work->a, line, x);
    if (work->op == CUDNN_REDUCE_TENSOR_AMAX || work->op == CUDNN_REDUCE_TENSOR_NORM1)
        EACH(fabs(x[i]));
    else if (work->op == CUDNN_REDUCE_TENSOR_NORM2)
        EACH(x[i] * x[i]);
    else if (work->op == CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS)
        EACH(x[i] == 0 ? 1 : x[i]);
}

HD_FOR_EACH_LEVEL
static double sum_of(const double *x, int64_t count)
{
    double sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int64_t i = 0; i < count; i++)
        sum += x[i];
    return sum;
}

/* Of equal terms, the first is picked. */
static inline void join(const job *work, total *so_far, total next)
{
    if (!picks(work->op)) {
        so_far->value =
            multiplies(work->op) ? so_far->value * next.value : so_far->value + next.value;
        return;
    }
    const bool is_better = isnan(next.value) != isnan(so_far->value)
                               ? !isnan(next.value) != work->keeps_nan
                           : work->op == CUDNN_REDUCE_TENSOR_MIN ? next.value < so_far->value
                                                                 : next.value > so_far->value;
    if (is_better || so_far->index < 0)
        *so_far = next;
}

/* The results of one run, by the first one's index and their number. */
typedef struct run_of_results {
    int64_t first, count;
} run_of_results;

static run_of_results results_of(const job *work, int64_t run)
{
    const int64_t length = work->kept.size[work->kept.rank - 1],
                  along = run % work->runs_per_line * work->width;
    return (run_of_results){run / work->runs_per_line * length + along,
                            HD_MIN(work->width, length - along)};
}

static void reduce_slice(const job *work, run_of_results results, int64_t slice, total *totals)
{
    const int64_t length = work->terms.size[work->terms.rank - 1],
                  first = slice * work->terms_per_slice,
                  end = HD_MIN(first + work->terms_per_slice, count_of(&work->terms));
    const hd_dnn_line across = line_of(&work->kept, results.first, results.count);
    double x[RUN];
    for (int64_t i = 0; i < results.count; i++)
        totals[i] = (total){multiplies(work->op), -1};
    for (int64_t index = first, count; index < end; index += count) {
        count = work->width > 1 ? 1 : HD_MIN(HD_MIN(length - index % length, end - index), RUN);
        const hd_dnn_line along = line_of(&work->terms, index, count);
        hd_dnn_line line = work->width > 1 ? across : along;
        line.offset = across.offset + along.offset;
        load_terms(work, line, x);
        if (work->width > 1)
            for (int64_t i = 0; i < line.count; i++)
                join(work, &totals[i], (total){x[i], index});
        else if (picks(work->op) || multiplies(work->op))
            for (int64_t i = 0; i < line.count; i++)
                join(work, totals, (total){x[i], index + i});
        else
            totals->value += sum_of(x, line.count);
    }
}

static void store(const job *work, run_of_results results, const total *totals)
{
    const hd_dnn_line places = line_of(&work->numbered, results.first, results.count);
    const double divisor = work->op == CUDNN_REDUCE_TENSOR_AVG ? (double)count_of(&work->terms) : 1;
    double values[RUN];
    for (int64_t i = 0; i < results.count; i++) {
        values[i] = work->op == CUDNN_REDUCE_TENSOR_NORM2 ? sqrt(totals[i].value)
                                                          : totals[i].value / divisor;
        if (work->indices)
            work->indices[places.offset + i * places.stride] = (uint32_t)totals[i].index;
    }
    hd_dnn_store(&work->c, line_of(&work->results, results.first, results.count), values,
                 work->blend);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const job *work = arguments;
    const int64_t slices = work->is_joining ? 1 : work->slices, slice = (int64_t)part % slices,
                  first = (int64_t)part / slices * work->runs_per_part;
    total own[RUN];
    (void)run;
    for (int64_t index = first; index < HD_MIN(first + work->runs_per_part, work->runs); index++) {
        const run_of_results results = results_of(work, index);
        total *totals =
            work->slices == 1 ? own : work->totals + (index * work->slices + slice) * work->width;
        if (!work->is_joining)
            reduce_slice(work, results, slice, totals);
        for (int64_t later = 1; work->is_joining && later < work->slices; later++)
            for (int64_t i = 0; i < results.count; i++)
                join(work, &totals[i], totals[later * work->width + i]);
        if (slices == 1)
            store(work, results, totals);
    }
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    job *work = arguments;
    (void)run;
    if (work->is_joining || work->slices == 1)
        return 0;
    work->is_joining = true;
    return hd_parts_for((uint64_t)work->runs, (uint64_t)work->runs_per_part);
}

static void part_axes(job *work)
{
    work->kept = work->terms = work->a;
    work->results = work->numbered = work->c;
    hd_dnn_tensor order = work->a;
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++) {
        work->kept.size[axis] = work->c.size[axis];
        work->terms.size[axis] = order.size[axis] = work->a.size[axis] / work->c.size[axis];
        work->numbered.stride[axis] = hd_dnn_count(&work->c, axis + 1, CUDNN_DIM_MAX);
    }
    for (int axis = 0; work->indices && axis < CUDNN_DIM_MAX; axis++)
        order.stride[axis] = hd_dnn_count(&order, axis + 1, CUDNN_DIM_MAX);
    hd_dnn_join_axes((hd_dnn_tensor *[]){&work->kept, &work->results, &work->numbered}, 3);
    /* Indices count the terms in the order of their axes, and not of their addresses. */
    hd_dnn_join_axes((hd_dnn_tensor *[]){&order, &work->terms}, 2);
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, job *work)
{
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    part_axes(work);
    const int64_t length = work->kept.size[work->kept.rank - 1], terms = count_of(&work->terms);
    const bool reads_across = terms == 1 || work->kept.stride[work->kept.rank - 1] <
                                                work->terms.stride[work->terms.rank - 1];
    work->width = reads_across ? HD_MIN(length, RUN) : 1;
    work->runs_per_line = (int64_t)hd_parts_for((uint64_t)length, (uint64_t)work->width);
    work->runs = count_of(&work->kept) / length * work->runs_per_line;
    work->runs_per_part = HD_MAX(TERMS_PER_PART / (terms * work->width), 1);
    const int64_t share =
        (int64_t)hd_parts_for((uint64_t)terms, (uint64_t)HD_MAX(ENOUGH_PARTS / work->runs, 1));
    work->terms_per_slice = HD_MAX(share, TERMS_PER_PART / work->width);
    work->slices = (int64_t)hd_parts_for((uint64_t)terms, (uint64_t)work->terms_per_slice);
    const uint64_t parts =
        hd_parts_for((uint64_t)work->runs, (uint64_t)work->runs_per_part) * (uint64_t)work->slices;
    return hd_dnn_launch(caller, &code, parts, work, sizeof *work, 0);
}

static cudnnStatus_t check_sizes(const char *name, const hd_dnn_tensor *a, const hd_dnn_tensor *c)
{
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++)
        if (c->size[axis] != 1 && c->size[axis] != a->size[axis])
            return hd_dnn_reject(name, "a result each of whose sizes is the input's, or 1");
    if ((a->type == CUDA_R_64F) != (c->type == CUDA_R_64F))
        return hd_dnn_reject(name, "tensors that are both of doubles, if either is");
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t take_tensors(const char *name, const void *alpha,
                                  cudnnTensorDescriptor_t aDesc, const void *A, const void *beta,
                                  cudnnTensorDescriptor_t cDesc, void *C, job *work)
{
    HD_DNN_TRY(hd_dnn_input(name, aDesc, A, &work->a));
    HD_DNN_TRY(hd_dnn_output(name, cDesc, C, &work->c));
    HD_DNN_TRY(check_sizes(name, &work->a, &work->c));
    return hd_dnn_take_blend(name, alpha, beta, work->c.type, &work->blend);
}

cudnnStatus_t cudnnConvolutionBackwardBias(cudnnHandle_t handle, const void *alpha,
                                           cudnnTensorDescriptor_t dyDesc, const void *dy,
                                           const void *beta, cudnnTensorDescriptor_t dbDesc,
                                           void *db)
{
    HD_DNN_ENTER(handle);
    job work = {.op = CUDNN_REDUCE_TENSOR_ADD};
    HD_DNN_TRY(take_tensors(name, alpha, dyDesc, dy, beta, dbDesc, db, &work));
    if (work.c.size[1] != work.a.size[1] || count_of(&work.c) != work.c.size[1])
        return hd_dnn_reject(name, "a db with one element for each of dy's channels");
    return launch(&caller, &work);
}

typedef struct reduction {
    hd_object object;
    cudnnReduceTensorOp_t op;
    cudnnDataType_t computeType;
    cudnnNanPropagation_t nan;
    cudnnReduceTensorIndices_t indices;
    cudnnIndicesType_t indicesType;
} reduction;

static const hd_object_type reduction_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(ReduceTensor, reduction, reduction_type)

cudnnStatus_t cudnnSetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t reduceTensorDesc,
                                             cudnnReduceTensorOp_t op, cudnnDataType_t compType,
                                             cudnnNanPropagation_t nanOpt,
                                             cudnnReduceTensorIndices_t indices,
                                             cudnnIndicesType_t indicesType)
{
    const char *name = __func__;
    reduction *found;
    cudaDataType type;
    HD_DNN_FIND(found, reduceTensorDesc, reduction_type);
    HD_DNN_NEED(op <= CUDNN_REDUCE_TENSOR_MUL_NO_ZEROS && nanOpt <= CUDNN_PROPAGATE_NAN);
    HD_DNN_NEED(indices <= CUDNN_REDUCE_TENSOR_FLATTENED_INDICES &&
                indicesType <= CUDNN_8BIT_INDICES);
    HD_DNN_TRY(hd_dnn_type_of(name, compType, &type));
    if (indices && picks(op) && indicesType != CUDNN_32BIT_INDICES)
        return hd_dnn_refuse(name, "indices of other than 32 bits");
    found->op = op;
    found->computeType = compType;
    found->nan = nanOpt;
    found->indices = indices;
    found->indicesType = indicesType;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetReduceTensorDescriptor(cudnnReduceTensorDescriptor_t reduceTensorDesc,
                                             cudnnReduceTensorOp_t *op, cudnnDataType_t *compType,
                                             cudnnNanPropagation_t *nanOpt,
                                             cudnnReduceTensorIndices_t *indices,
                                             cudnnIndicesType_t *indicesType)
{
    const char *name = __func__;
    const reduction *found;
    HD_DNN_FIND(found, reduceTensorDesc, reduction_type);
    HD_DNN_GIVE(op, found->op);
    HD_DNN_GIVE(compType, found->computeType);
    HD_DNN_GIVE(nanOpt, found->nan);
    HD_DNN_GIVE(indices, found->indices);
    HD_DNN_GIVE(indicesType, found->indicesType);
    return CUDNN_STATUS_SUCCESS;
}

static size_t bytes_of_indices(const reduction *found, const hd_dnn_tensor *c)
{
    return found->indices && picks(found->op) ? (size_t)count_of(c) * sizeof(uint32_t) : 0;
}

static cudnnStatus_t give_size(const char *name, cudnnHandle_t handle,
                               cudnnReduceTensorDescriptor_t reduceTensorDesc,
                               cudnnTensorDescriptor_t aDesc, cudnnTensorDescriptor_t cDesc,
                               bool of_indices, size_t *sizeInBytes)
{
    hd_dnn_caller caller;
    const reduction *found;
    hd_dnn_tensor a, c;
    HD_DNN_TRY(hd_dnn_enter(&caller, name, handle));
    HD_DNN_FIND(found, reduceTensorDesc, reduction_type);
    HD_DNN_TRY(hd_dnn_describe(name, aDesc, &a));
    HD_DNN_TRY(hd_dnn_describe(name, cDesc, &c));
    HD_DNN_TRY(check_sizes(name, &a, &c));
    HD_DNN_NEED(sizeInBytes);
    *sizeInBytes = of_indices ? bytes_of_indices(found, &c) : 0;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetReductionIndicesSize(cudnnHandle_t handle,
                                           cudnnReduceTensorDescriptor_t reduceTensorDesc,
                                           cudnnTensorDescriptor_t aDesc,
                                           cudnnTensorDescriptor_t cDesc, size_t *sizeInBytes)
{
    return give_size(__func__, handle, reduceTensorDesc, aDesc, cDesc, true, sizeInBytes);
}

cudnnStatus_t cudnnGetReductionWorkspaceSize(cudnnHandle_t handle,
                                             cudnnReduceTensorDescriptor_t reduceTensorDesc,
                                             cudnnTensorDescriptor_t aDesc,
                                             cudnnTensorDescriptor_t cDesc, size_t *sizeInBytes)
{
    return give_size(__func__, handle, reduceTensorDesc, aDesc, cDesc, false, sizeInBytes);
}

cudnnStatus_t cudnnReduceTensor(cudnnHandle_t handle,
                                cudnnReduceTensorDescriptor_t reduceTensorDesc, void *indices,
                                size_t indicesSizeInBytes, void *workspace,
                                size_t workspaceSizeInBytes, const void *alpha,
                                cudnnTensorDescriptor_t aDesc, const void *A, const void *beta,
                                cudnnTensorDescriptor_t cDesc, void *C)
{
    HD_DNN_UNUSED(workspace, workspaceSizeInBytes);
    HD_DNN_ENTER(handle);
    const reduction *found;
    HD_DNN_FIND(found, reduceTensorDesc, reduction_type);
    job work = {.op = found->op, .keeps_nan = found->nan == CUDNN_PROPAGATE_NAN};
    HD_DNN_TRY(take_tensors(name, alpha, aDesc, A, beta, cDesc, C, &work));
    const size_t bytes = bytes_of_indices(found, &work.c);
    if (bytes && (!indices || indicesSizeInBytes < bytes))
        return hd_dnn_reject(name, "the room for indices that cudnnGetReductionIndicesSize gives");
    if (bytes && count_of(&work.a) / count_of(&work.c) > UINT32_MAX)
        return hd_dnn_refuse(name, "indices past 32 bits");
    work.indices = bytes ? indices : NULL;
    return launch(&caller, &work);
}
