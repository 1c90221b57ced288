/* Bilinear sampling at a grid's points, with zeros outside the image. A part takes a *group* of one
 * image's channels, which are the tables' columns, so it alone adds to their dx. The groups' shares
 * of the grid's gradient are added in a second step. */
#include "libraries/common/scratch.h"
#include "libraries/dnn/functions.h"
#include "libraries/dnn/table.h"
#include "libraries/dnn/transformer.h"

enum { WIDEST = 16, POINTS = 128, MOST_LOADED = 1 << 18 };

/* Going backward, y is dy. */
typedef struct sampler_job {
    hd_dnn_table x, y, dx;
    hd_dnn_tensor grid, dgrid;
    hd_dnn_blend blend, grid_blend;
    int64_t images, channels, height, width; /* of x */
    int64_t points, group_channels, groups;  /* in an image */
    double *shares;
    bool is_backward, is_adding_shares;
} sampler_job;

/* The four pixels around a point, as rows of x, with x changing first. One that is outside the
 * image is the spare row after the last. */
typedef struct cell {
    int64_t pixels[4];
    double right, down;
} cell;

HD_INLINE cell find_cell(const sampler_job *job, const double point[2])
{
    const int64_t width = job->width, height = job->height, spare = width * height;
    const double x = (point[0] + 1) / 2 * (double)(width - 1),
                 y = (point[1] + 1) / 2 * (double)(height - 1);
    cell found = {{spare, spare, spare, spare}, 0, 0};
    if (!(x >= -1 && x < (double)width && y >= -1 && y < (double)height))
        return found;
    const double left = floor(x), top = floor(y);
    for (int corner = 0; corner < 4; corner++) {
        const int64_t column = (int64_t)left + corner % 2, row = (int64_t)top + corner / 2;
        if (column >= 0 && column < width && row >= 0 && row < height)
            found.pixels[corner] = row * width + column;
    }
    found.right = x - left;
    found.down = y - top;
    return found;
}

/* Going backward, it replaces each point by its gradient. */
HD_FOR_EACH_LEVEL
static void sample(const sampler_job *job, hd_dnn_block block, double *points, const double *x,
                   double *y, double *dx)
{
    const int64_t lanes = block.columns;
    for (int64_t i = 0; i < block.rows; i++, points += 2, y += lanes) {
        const cell at = find_cell(job, points);
        const double right = at.right, down = at.down, left = 1 - right, up = 1 - down;
        const double weights[4] = {left * up, right * up, left * down, right * down};
        const double *const a = x + at.pixels[0] * lanes, *const b = x + at.pixels[1] * lanes,
                            *const c = x + at.pixels[2] * lanes,
                            *const d = x + at.pixels[3] * lanes;
        if (!job->is_backward) {
#pragma omp simd
            for (int64_t l = 0; l < lanes; l++)
                y[l] =
                    weights[0] * a[l] + weights[1] * b[l] + weights[2] * c[l] + weights[3] * d[l];
            continue;
        }
        double across = 0, downward = 0;
        for (int64_t l = 0; l < lanes; l++) {
            across += y[l] * (up * (b[l] - a[l]) + down * (d[l] - c[l]));
            downward += y[l] * (left * (c[l] - a[l]) + right * (d[l] - b[l]));
        }
        points[0] = across * (double)(job->width - 1) / 2;
        points[1] = downward * (double)(job->height - 1) / 2;
        for (int corner = 0; corner < 4; corner++) {
            double *const to = dx + at.pixels[corner] * lanes;
#pragma omp simd
            for (int64_t l = 0; l < lanes; l++)
                to[l] += weights[corner] * y[l];
        }
    }
}

static void add_shares(const sampler_job *job, int64_t image)
{
    const int64_t count = 2 * job->points;
    double *const total = job->shares + image * job->groups * count;
    for (int64_t group = 1; group < job->groups; group++) {
#pragma omp simd
        for (int64_t i = 0; i < count; i++)
            total[i] += total[group * count + i];
    }
    hd_dnn_store(&job->dgrid, (hd_dnn_line){image * count, 1, count}, total, job->grid_blend);
}

static void run_part(hd_host_run *run, void *arguments, uint64_t part)
{
    const sampler_job *job = arguments;
    if (job->is_adding_shares) {
        add_shares(job, (int64_t)part);
        return;
    }
    const int64_t image = (int64_t)part / job->groups,
                  channel = (int64_t)part % job->groups * job->group_channels;
    const hd_dnn_block whole = {0, job->height * job->width, image * job->channels + channel,
                                HD_MIN(job->group_channels, job->channels - channel)};
    const size_t count = (size_t)(whole.rows * whole.columns),
                 with_spare = count + (size_t)whole.columns;
    double *const x = hd_part_scratch(run, with_spare << job->is_backward, sizeof *x);
    if (!x)
        return;
    double *const dx = x + with_spare, own_points[2 * POINTS], y[POINTS * WIDEST];
    hd_dnn_load_block(&job->x, whole, x);
    memset(x + count, 0, ((with_spare << job->is_backward) - count) * sizeof *x);
    for (int64_t first = 0; first < job->points; first += POINTS) {
        const hd_dnn_block block = {first, HD_MIN(POINTS, job->points - first), whole.column,
                                    whole.columns};
        double *const points =
            job->is_backward ? job->shares + 2 * ((int64_t)part * job->points + first) : own_points;
        hd_dnn_load(&job->grid, (hd_dnn_line){2 * (image * job->points + first), 1, 2 * block.rows},
                    points);
        if (job->is_backward)
            hd_dnn_load_block(&job->y, block, y);
        sample(job, block, points, x, y, dx);
        if (!job->is_backward)
            hd_dnn_store_block(&job->y, block, y, job->blend);
    }
    if (job->is_backward)
        hd_dnn_store_block(&job->dx, whole, dx, job->blend);
}

static void declare(hd_host_run *run, void *arguments)
{
    sampler_job *job = arguments;
    hd_dnn_declare_table(run, &job->x, false);
    hd_dnn_declare(run, &job->grid, false);
    hd_dnn_declare_table(run, &job->y, !job->is_backward);
    if (job->is_backward && hd_dnn_declare_table(run, &job->dx, true) &&
        hd_dnn_declare(run, &job->dgrid, true))
        job->shares = hd_host_scratch(run, (size_t)(job->images * job->groups * job->points),
                                      2 * sizeof(double));
}

static uint64_t next_step(hd_host_run *run, void *arguments)
{
    (void)run;
    sampler_job *job = arguments;
    if (!job->is_backward || job->is_adding_shares)
        return 0;
    job->is_adding_shares = true;
    return (uint64_t)job->images;
}

/* Going backward, `y` is dy. */
static cudnnStatus_t prepare(const char *name, cudnnSpatialTransformerDescriptor_t stDesc,
                             const void *alpha, const void *beta, cudnnTensorDescriptor_t xDesc,
                             const void *x, const void *grid, cudnnTensorDescriptor_t yDesc,
                             const void *y, hd_dnn_form *of_x, sampler_job *job)
{
    const unsigned space = HD_DNN_ALL_AXES - HD_DNN_BATCH - HD_DNN_CHANNELS;
    hd_transformer transformer;
    hd_dnn_form of_y;
    HD_DNN_NEED(grid);
    HD_DNN_TRY(hd_describe_transformer(name, stDesc, &transformer));
    HD_DNN_TRY(hd_dnn_lead_in_order(of_x, name, xDesc, space));
    HD_DNN_TRY(hd_dnn_lead_in_order(&of_y, name, yDesc, space));
    const hd_dnn_tensor *in = &of_x->leader, *out = &of_y.leader;
    if (in->rank != 4 || out->rank != 4 || in->type != transformer.type ||
        out->type != transformer.type || in->size[0] != transformer.images ||
        out->size[0] != transformer.images || in->size[1] != out->size[1] ||
        out->size[2] != transformer.height || out->size[3] != transformer.width)
        return hd_dnn_reject(name, "tensors whose sizes and types agree with stDesc");
    HD_DNN_TRY(hd_dnn_input_table(of_x, xDesc, x, &job->x));
    HD_DNN_TRY(job->is_backward ? hd_dnn_input_table(&of_y, yDesc, y, &job->y)
                                : hd_dnn_output_table(&of_y, yDesc, (void *)y, &job->y));
    job->images = in->size[0];
    job->channels = in->size[1];
    job->height = in->size[2];
    job->width = in->size[3];
    job->points = transformer.height * transformer.width;
    job->grid = hd_transformer_array(&transformer, grid, 2 * job->points);
    job->group_channels = HD_MAX(HD_MIN(MOST_LOADED / (job->height * job->width), WIDEST), 1);
    job->groups = (int64_t)hd_parts_for((uint64_t)job->channels, (uint64_t)job->group_channels);
    return hd_dnn_take_blend(name, alpha, beta, in->type, &job->blend);
}

static cudnnStatus_t launch(const hd_dnn_caller *caller, const sampler_job *job)
{
    static const hd_host_code code = {declare, run_part, .next_step = next_step};
    return hd_dnn_launch(caller, &code, (uint64_t)(job->images * job->groups), job, sizeof *job, 0);
}

cudnnStatus_t cudnnSpatialTfSamplerForward(cudnnHandle_t handle,
                                           cudnnSpatialTransformerDescriptor_t stDesc,
                                           const void *alpha, cudnnTensorDescriptor_t xDesc,
                                           const void *x, const void *grid, const void *beta,
                                           cudnnTensorDescriptor_t yDesc, void *y)
{
    HD_DNN_ENTER(handle);
    sampler_job job = {.is_backward = false};
    hd_dnn_form of_x;
    HD_DNN_TRY(prepare(name, stDesc, alpha, beta, xDesc, x, grid, yDesc, y, &of_x, &job));
    return launch(&caller, &job);
}

cudnnStatus_t
cudnnSpatialTfSamplerBackward(cudnnHandle_t handle, cudnnSpatialTransformerDescriptor_t stDesc,
                              const void *alpha, cudnnTensorDescriptor_t xDesc, const void *x,
                              const void *beta, cudnnTensorDescriptor_t dxDesc, void *dx,
                              const void *alphaDgrid, cudnnTensorDescriptor_t dyDesc,
                              const void *dy, const void *grid, const void *betaDgrid, void *dgrid)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(dgrid);
    sampler_job job = {.is_backward = true};
    hd_dnn_form of_x;
    HD_DNN_TRY(prepare(name, stDesc, alpha, beta, xDesc, x, grid, dyDesc, dy, &of_x, &job));
    HD_DNN_TRY(hd_dnn_output_table(&of_x, dxDesc, dx, &job.dx));
    HD_DNN_TRY(hd_dnn_take_blend(name, alphaDgrid, betaDgrid, job.grid.type, &job.grid_blend));
    job.dgrid = job.grid;
    job.dgrid.address = dgrid;
    return launch(&caller, &job);
}
