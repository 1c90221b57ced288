#include "tools/bench/runner.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define TRY(call)                                                                          \
    do {                                                                                   \
        cl_int failure = (call);                                                           \
        if (failure != CL_SUCCESS) {                                                       \
            snprintf(reply->text, sizeof reply->text, "%.200s: error %d", #call, failure); \
            return false;                                                                  \
        }                                                                                  \
    } while (0)
/* For the calls that return an object, and their status through the last argument. */
#define CREATE(object, function, ...)              \
    do {                                           \
        cl_int status;                             \
        (object) = function(__VA_ARGS__, &status); \
        TRY(((void)function, status));             \
    } while (0)

static cl_context context;
static cl_command_queue queue;
static cl_program program;
static cl_kernel kernel;
static bench_job job;
static cl_mem buffers[BENCH_MAX_BUFFERS];

static bool build(cl_device_id device, char **files, bench_reply *reply)
{
    static char *sources[4];
    cl_uint count = 0;
    for (; files[count] && count < HD_COUNT(sources); count++)
        TRY((sources[count] = runner_read_file(files[count])) ? CL_SUCCESS : CL_INVALID_VALUE);
    CREATE(program, clCreateProgramWithSource, context, count, (const char **)sources, NULL);
    /* Sub-groups need a newer language than the default. */
    char extensions[8192] = "";
    clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL);
    const char *options = strstr(extensions, "_subgroups") ? "-w -cl-std=CL3.0" : "-w";
    cl_int built = clBuildProgram(program, 1, &device, options, NULL, NULL);
    static char log[1 << 16];
    if (built != CL_SUCCESS &&
        !clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, sizeof log, log, NULL))
        fputs(log, stderr);
    TRY(built);
    return true;
}

bool runner_open(char **files, bench_reply *reply)
{
    cl_platform_id platform;
    cl_device_id device;
    TRY(clGetPlatformIDs(1, &platform, NULL));
    TRY(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    CREATE(context, clCreateContext, NULL, 1, &device, NULL, NULL);
    CREATE(queue, clCreateCommandQueue, context, device, 0);
    char name[1024], version[1024];
    TRY(clGetPlatformInfo(platform, CL_PLATFORM_NAME, sizeof name, name, NULL));
    TRY(clGetDeviceInfo(device, CL_DRIVER_VERSION, sizeof version, version, NULL));
    snprintf(reply->text, sizeof reply->text, "%.100s, version %.100s", name, version);
    return build(device, files, reply);
}

static bool load(const uint8_t *arena, bench_reply *reply)
{
    job = *(const bench_job *)arena;
    CREATE(kernel, clCreateKernel, program, job.kernel);
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        const bench_span *span = &job.buffers[i];
        CREATE(buffers[i], clCreateBuffer, context, CL_MEM_READ_WRITE, span->size, NULL);
        if (i)
            TRY(clEnqueueWriteBuffer(queue, buffers[i], CL_TRUE, 0, span->size,
                                     arena + span->offset, 0, NULL, NULL));
        TRY(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
    }
    for (uint32_t i = 0; i < job.scalar_count; i++)
        TRY(clSetKernelArg(kernel, job.buffer_count + i, sizeof(cl_int), &job.scalars[i]));
    return true;
}

static cl_int launch(void)
{
    const size_t local[] = {job.block[0], job.block[1]};
    const size_t global[] = {job.grid[0] * local[0], job.grid[1] * local[1]};
    return clEnqueueNDRangeKernel(queue, kernel, global[1] > 1 ? 2 : 1, NULL, global, local, 0,
                                  NULL, NULL);
}

bool runner_serve(const bench_request *request, uint8_t *arena, bench_reply *reply)
{
    const bench_span *output = &job.buffers[0];
    switch (request->operation) {
    case BENCH_LOAD: return load(arena, reply);
    case BENCH_UNLOAD:
        for (uint32_t i = 0; i < job.buffer_count; i++)
            TRY(clReleaseMemObject(buffers[i]));
        TRY(clReleaseKernel(kernel));
        break;
    case BENCH_CLEAR:
        TRY(clEnqueueFillBuffer(queue, buffers[0], &(cl_int){0}, sizeof(cl_int), 0, output->size, 0,
                                NULL, NULL));
        break;
    case BENCH_FETCH:
        TRY(clEnqueueReadBuffer(queue, buffers[0], CL_TRUE, 0, output->size, arena + output->offset,
                                0, NULL, NULL));
        break;
    case BENCH_QUEUE:
    case BENCH_REPEAT:
        for (uint32_t i = 0; i < request->count; i++) {
            TRY(launch());
            if (request->operation == BENCH_REPEAT)
                TRY(clFinish(queue));
        }
        break;
    default: TRY(CL_INVALID_OPERATION);
    }
    TRY(clFinish(queue));
    return true;
}
