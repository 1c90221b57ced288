#include "libraries/dnn/dropout.h"

#include "libraries/common/matrix.h"
#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"

typedef struct dropout_states {
    uint64_t seed, draws;
} dropout_states;

typedef struct dropout_descriptor {
    hd_object object;
    hd_dropout dropout;
    unsigned long long seed;
} dropout_descriptor;

static const hd_object_type dropout_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(Dropout, dropout_descriptor, dropout_type)

/* Number `index` of SplitMix64's sequence (Steele, Lea and Flood, 2014). */
HD_INLINE uint64_t random_at(uint64_t seed, uint64_t index)
{
    uint64_t x = seed + (index + 1) * 0x9e3779b97f4a7c15;
    x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
    x = (x ^ x >> 27) * 0x94d049bb133111eb;
    return x ^ x >> 31;
}

#define DROP(suffix, f, real)                                                              \
    HD_FOR_EACH_LEVEL                                                                      \
    void hd_drop##suffix(hd_dropout_mask mask, int64_t first, real *values, int64_t count) \
    {                                                                                      \
        const real scale = (real)(1 / (1 - mask.probability));                             \
        const int64_t least_kept = (int64_t)(mask.probability * 0x1p32);                   \
        _Pragma("omp simd") for (int64_t i = 0; i < count; i++) values[i] = hd_choose##f(  \
            (int64_t)(random_at(mask.key, (uint64_t)(first + i)) >> 32) >= least_kept,     \
            scale * values[i], 0);                                                         \
    }
DROP(, , double)
DROP(_floats, f, float)

bool hd_dropout_find(cudnnDropoutDescriptor_t descriptor, hd_dropout *dropout)
{
    const dropout_descriptor *found = HD_FIND(descriptor, dropout_type);
    if (found)
        *dropout = found->dropout;
    return found;
}

hd_dropout_mask hd_dropout_draw(hd_host_run *run, const hd_dropout *dropout)
{
    dropout_states states;
    if (dropout->probability == 0 ||
        !hd_host_writes(run, hd_array_range(dropout->states, 1, sizeof states)))
        return (hd_dropout_mask){0};
    memcpy(&states, dropout->states, sizeof states);
    const uint64_t key = random_at(random_at(states.seed, 0), states.draws++);
    memcpy(dropout->states, &states, sizeof states);
    return (hd_dropout_mask){key, dropout->probability};
}

typedef struct seeding_job {
    void *states;
    dropout_states seeded;
} seeding_job;

static void declare_seeding(hd_host_run *run, void *arguments)
{
    hd_host_writes(
        run, hd_array_range(((const seeding_job *)arguments)->states, 1, sizeof(dropout_states)));
}

static void seed_states(hd_host_run *run, void *arguments, uint64_t part)
{
    HD_DNN_UNUSED(run, part);
    const seeding_job *job = arguments;
    memcpy(job->states, &job->seeded, sizeof job->seeded);
}

/* Without states, only the probability changes. */
static cudnnStatus_t set(const char *name, cudnnDropoutDescriptor_t dropoutDesc, float dropout,
                         void *states, size_t stateSizeInBytes, unsigned long long seed)
{
    dropout_descriptor *found;
    HD_DNN_FIND(found, dropoutDesc, dropout_type);
    HD_DNN_NEED(dropout >= 0 && dropout <= 1);
    if (states && stateSizeInBytes < sizeof(dropout_states))
        return hd_dnn_reject(name, "states of the size that cudnnDropoutGetStatesSize gives");
    found->dropout.probability = dropout;
    if (states) {
        found->dropout.states = states;
        found->seed = seed;
    }
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnSetDropoutDescriptor(cudnnDropoutDescriptor_t dropoutDesc, cudnnHandle_t handle,
                                        float dropout, void *states, size_t stateSizeInBytes,
                                        unsigned long long seed)
{
    static const hd_host_code code = {.declare = declare_seeding, .run_part = seed_states};
    HD_DNN_ENTER(handle);
    HD_DNN_TRY(set(name, dropoutDesc, dropout, states, stateSizeInBytes, seed));
    const seeding_job job = {states, {seed, 0}};
    return states ? hd_dnn_launch(&caller, &code, 1, &job, sizeof job, 0) : CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRestoreDropoutDescriptor(cudnnDropoutDescriptor_t dropoutDesc,
                                            cudnnHandle_t handle, float dropout, void *states,
                                            size_t stateSizeInBytes, unsigned long long seed)
{
    HD_DNN_ENTER(handle);
    return set(name, dropoutDesc, dropout, states, stateSizeInBytes, seed);
}

cudnnStatus_t cudnnGetDropoutDescriptor(cudnnDropoutDescriptor_t dropoutDesc, cudnnHandle_t handle,
                                        float *dropout, void **states, unsigned long long *seed)
{
    HD_DNN_ENTER(handle);
    const dropout_descriptor *found;
    HD_DNN_FIND(found, dropoutDesc, dropout_type);
    HD_DNN_GIVE(dropout, found->dropout.probability);
    HD_DNN_GIVE(states, found->dropout.states);
    HD_DNN_GIVE(seed, found->seed);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDropoutGetStatesSize(cudnnHandle_t handle, size_t *sizeInBytes)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(sizeInBytes);
    *sizeInBytes = sizeof(dropout_states);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnDropoutGetReserveSpaceSize(cudnnTensorDescriptor_t xdesc, size_t *sizeInBytes)
{
    const char *name = __func__;
    hd_dnn_tensor x;
    HD_DNN_TRY(hd_dnn_describe(name, xdesc, &x));
    HD_DNN_NEED(sizeInBytes);
    *sizeInBytes = sizeof(hd_dropout_mask);
    return CUDNN_STATUS_SUCCESS;
}

/* Each table is one column. */
typedef struct dropout_job {
    hd_dnn_table in, out;
    hd_dropout dropout;
    void *reserve;
    hd_dropout_mask mask;
    bool is_backward;
} dropout_job;

static void declare(hd_host_run *run, void *arguments)
{
    dropout_job *job = arguments;
    hd_dnn_declare_table(run, &job->in, false);
    hd_dnn_declare_table(run, &job->out, true);
    if (!hd_declare_elements(run, hd_array_range(job->reserve, 1, sizeof job->mask), 1,
                             !job->is_backward))
        return;
    if (job->is_backward) {
        memcpy(&job->mask, job->reserve, sizeof job->mask);
    } else {
        job->mask = hd_dropout_draw(run, &job->dropout);
        memcpy(job->reserve, &job->mask, sizeof job->mask);
    }
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    (void)run;
    enum { PIECE = 1024 };
    const dropout_job *job = arguments;
    const int64_t first = (int64_t)part * HD_DNN_PART_ELEMENTS,
                  end = HD_MIN(first + HD_DNN_PART_ELEMENTS, hd_dnn_rows(&job->in));
    _Alignas(64) double values[PIECE];
    for (int64_t row = first; row < end; row += PIECE) {
        const hd_dnn_block block = {row, HD_MIN(PIECE, end - row), 0, 1};
        hd_dnn_load_block(&job->in, block, values);
        hd_drop(job->mask, row, values, block.rows);
        hd_dnn_store_block(&job->out, block, values, HD_DNN_REPLACE);
    }
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, bool is_backward,
                            cudnnDropoutDescriptor_t dropoutDesc, cudnnTensorDescriptor_t inDesc,
                            const void *in, cudnnTensorDescriptor_t outDesc, void *out,
                            void *reserveSpace, size_t reserveSpaceSizeInBytes)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    const char *name = caller->name;
    const dropout_descriptor *found;
    HD_DNN_FIND(found, dropoutDesc, dropout_type);
    if (!reserveSpace || reserveSpaceSizeInBytes < sizeof(hd_dropout_mask))
        return hd_dnn_reject(
            name, "a reserveSpace of the size that cudnnDropoutGetReserveSpaceSize gives");
    if (!is_backward && found->dropout.probability > 0 && !found->dropout.states)
        return hd_dnn_reject(name, "a dropoutDesc that has states");
    dropout_job job = {
        .dropout = found->dropout, .reserve = reserveSpace, .is_backward = is_backward};
    hd_dnn_form form;
    HD_DNN_TRY(hd_dnn_lead_in_order(&form, name, inDesc, HD_DNN_ALL_AXES));
    HD_DNN_TRY(hd_dnn_input_table(&form, inDesc, in, &job.in));
    HD_DNN_TRY(hd_dnn_output_table(&form, outDesc, out, &job.out));
    return hd_dnn_launch(caller, &code,
                         hd_parts_for((uint64_t)hd_dnn_rows(&job.in), HD_DNN_PART_ELEMENTS), &job,
                         sizeof job, 0);
}

cudnnStatus_t cudnnDropoutForward(cudnnHandle_t handle, cudnnDropoutDescriptor_t dropoutDesc,
                                  cudnnTensorDescriptor_t xdesc, const void *x,
                                  cudnnTensorDescriptor_t ydesc, void *y, void *reserveSpace,
                                  size_t reserveSpaceSizeInBytes)
{
    HD_DNN_ENTER(handle);
    return launch(&caller, false, dropoutDesc, xdesc, x, ydesc, y, reserveSpace,
                  reserveSpaceSizeInBytes);
}

cudnnStatus_t cudnnDropoutBackward(cudnnHandle_t handle, cudnnDropoutDescriptor_t dropoutDesc,
                                   cudnnTensorDescriptor_t dydesc, const void *dy,
                                   cudnnTensorDescriptor_t dxdesc, void *dx, void *reserveSpace,
                                   size_t reserveSpaceSizeInBytes)
{
    HD_DNN_ENTER(handle);
    return launch(&caller, true, dropoutDesc, dydesc, dy, dxdesc, dx, reserveSpace,
                  reserveSpaceSizeInBytes);
}
