/* The descriptor, and the grids of affine maps. An image's theta is a matrix of 2 by 3, by rows. */
#include "libraries/dnn/transformer.h"

#include "libraries/dnn/table.h"

typedef struct transformer_descriptor {
    hd_object object;
    hd_transformer transformer;
} transformer_descriptor;

static const hd_object_type transformer_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(SpatialTransformer, transformer_descriptor, transformer_type)

cudnnStatus_t cudnnSetSpatialTransformerNdDescriptor(cudnnSpatialTransformerDescriptor_t stDesc,
                                                     cudnnSamplerType_t samplerType,
                                                     cudnnDataType_t dataType, int nbDims,
                                                     const int *dimA)
{
    const char *name = __func__;
    transformer_descriptor *found;
    cudaDataType type;
    HD_DNN_FIND(found, stDesc, transformer_type);
    HD_DNN_NEED(samplerType == CUDNN_SAMPLER_BILINEAR && nbDims > 0 && dimA);
    HD_DNN_TRY(hd_dnn_type_of(name, dataType, &type));
    if (nbDims != 4)
        return hd_dnn_refuse(name, "%d dimensions, only 4", nbDims);
    HD_DNN_NEED(dimA[0] > 0 && dimA[1] > 0 && dimA[2] > 0 && dimA[3] > 0);
    if ((double)dimA[0] * dimA[2] * dimA[3] > 0x1p44)
        return hd_dnn_refuse(name, "a grid of more than 2^44 points");
    found->transformer = (hd_transformer){type, dimA[0], dimA[1], dimA[2], dimA[3]};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_describe_transformer(const char *name, cudnnSpatialTransformerDescriptor_t stDesc,
                                      hd_transformer *transformer)
{
    const transformer_descriptor *found;
    HD_DNN_FIND(found, stDesc, transformer_type);
    *transformer = found->transformer;
    return transformer->images ? CUDNN_STATUS_SUCCESS
                               : hd_dnn_reject(name, "an stDesc that has been set");
}

hd_dnn_tensor hd_transformer_array(const hd_transformer *transformer, const void *address,
                                   int64_t each)
{
    return (hd_dnn_tensor){
        (char *)address, transformer->type, 1, {transformer->images * each}, {1}};
}

enum { THETA = 6, POINTS = 256 };

typedef struct grid_job {
    hd_transformer transformer;
    hd_dnn_tensor theta, grid;
    int64_t images_per_part;
    bool is_backward;
} grid_job;

static double coordinate(int64_t index, int64_t count)
{
    return (double)(2 * index - (count - 1)) / (double)HD_MAX(count - 1, 1);
}

static void map_image(const grid_job *job, int64_t image)
{
    const int64_t height = job->transformer.height, width = job->transformer.width;
    const hd_dnn_line of_theta = {image * THETA, 1, THETA};
    double theta[THETA] = {0}, points[2 * POINTS];
    if (!job->is_backward)
        hd_dnn_load(&job->theta, of_theta, theta);
    for (int64_t row = 0; row < height; row++)
        for (int64_t first = 0; first < width; first += POINTS) {
            const int64_t count = HD_MIN(POINTS, width - first);
            const hd_dnn_line line = {2 * ((image * height + row) * width + first), 1, 2 * count};
            if (job->is_backward)
                hd_dnn_load(&job->grid, line, points);
            for (int64_t i = 0; i < count; i++) {
                const double place[3] = {coordinate(first + i, width), coordinate(row, height), 1};
                for (int axis = 0; axis < 2; axis++) {
                    double *const factors = theta + 3 * axis, *const point = points + 2 * i + axis;
                    if (job->is_backward)
                        for (int k = 0; k < 3; k++)
                            factors[k] += *point * place[k];
                    else
                        *point = factors[0] * place[0] + factors[1] * place[1] + factors[2];
                }
            }
            if (!job->is_backward)
                hd_dnn_store(&job->grid, line, points, HD_DNN_REPLACE);
        }
    if (job->is_backward)
        hd_dnn_store(&job->theta, of_theta, theta, HD_DNN_REPLACE);
}

static void declare(hd_host_run *run, void *arguments)
{
    const grid_job *job = arguments;
    hd_dnn_declare(run, &job->theta, job->is_backward);
    hd_dnn_declare(run, &job->grid, !job->is_backward);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    (void)run;
    const grid_job *job = arguments;
    const int64_t first = (int64_t)part * job->images_per_part;
    for (int64_t image = first;
         image < HD_MIN(first + job->images_per_part, job->transformer.images); image++)
        map_image(job, image);
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, cudnnSpatialTransformerDescriptor_t stDesc,
                            const void *theta, const void *grid, bool is_backward)
{
    static const hd_host_code code = {.declare = declare, .run_part = run_part};
    grid_job job = {.is_backward = is_backward};
    HD_DNN_TRY(hd_describe_transformer(caller->name, stDesc, &job.transformer));
    const int64_t each = 2 * job.transformer.height * job.transformer.width;
    job.theta = hd_transformer_array(&job.transformer, theta, THETA);
    job.grid = hd_transformer_array(&job.transformer, grid, each);
    job.images_per_part = HD_MAX(HD_DNN_PART_ELEMENTS / each, 1);
    return hd_dnn_launch(
        caller, &code,
        hd_parts_for((uint64_t)job.transformer.images, (uint64_t)job.images_per_part), &job,
        sizeof job, 0);
}

cudnnStatus_t cudnnSpatialTfGridGeneratorForward(cudnnHandle_t handle,
                                                 cudnnSpatialTransformerDescriptor_t stDesc,
                                                 const void *theta, void *grid)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(theta && grid);
    return launch(&caller, stDesc, theta, grid, false);
}

cudnnStatus_t cudnnSpatialTfGridGeneratorBackward(cudnnHandle_t handle,
                                                  cudnnSpatialTransformerDescriptor_t stDesc,
                                                  const void *dgrid, void *dtheta)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(dgrid && dtheta);
    return launch(&caller, stDesc, dtheta, dgrid, true);
}
