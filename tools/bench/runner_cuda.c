#include "tools/bench/runner.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>

#define TRY(call)                           \
    do {                                    \
        if (!succeeded(call, #call, reply)) \
            return false;                   \
    } while (0)

static CUmodule module;
static CUfunction kernel;
static bench_job job;
static CUdeviceptr buffers[BENCH_MAX_BUFFERS];
static void *arguments[BENCH_MAX_BUFFERS + BENCH_MAX_SCALARS];

static bool succeeded(CUresult result, const char *call, bench_reply *reply)
{
    const char *name = "?";
    if (result == CUDA_SUCCESS)
        return true;
    cuGetErrorName(result, &name);
    snprintf(reply->text, sizeof reply->text, "%s: %s", call, name);
    return false;
}

bool runner_open(char **files, bench_reply *reply)
{
    CUcontext context;
    TRY(cuInit(0));
    TRY(cuDevicePrimaryCtxRetain(&context, 0));
    TRY(cuCtxSetCurrent(context));
    TRY(cuModuleLoad(&module, files[0]));
    TRY(cuDeviceGetName(reply->text, sizeof reply->text, 0));
    return true;
}

static bool load(const uint8_t *arena, bench_reply *reply)
{
    job = *(const bench_job *)arena;
    TRY(cuModuleGetFunction(&kernel, module, job.kernel));
    for (uint32_t i = 0; i < job.buffer_count; i++) {
        TRY(cuMemAlloc(&buffers[i], job.buffers[i].size));
        if (i)
            TRY(cuMemcpyHtoD(buffers[i], arena + job.buffers[i].offset, job.buffers[i].size));
        arguments[i] = &buffers[i];
    }
    for (uint32_t i = 0; i < job.scalar_count; i++)
        arguments[job.buffer_count + i] = &job.scalars[i];
    return true;
}

static CUresult launch(CUstream stream)
{
    return cuLaunchKernel(kernel, job.grid[0], job.grid[1], 1, job.block[0], job.block[1], 1, 0,
                          stream, arguments, NULL);
}

static bool cycle_allocations(CUdeviceptr *addresses, uint32_t count, bench_reply *reply)
{
    for (uint32_t i = 0; i < count; i++)
        TRY(cuMemAlloc(&addresses[i], 256 + i % 16 * 256));
    for (uint32_t i = 0; i < count; i++)
        TRY(cuMemFree(addresses[i]));
    return true;
}

static bool cycle_streams(CUstream *streams, uint32_t count, bench_reply *reply)
{
    for (uint32_t i = 0; i < count; i++)
        TRY(cuStreamCreate(&streams[i], CU_STREAM_DEFAULT));
    for (uint32_t i = 0; i < count; i++)
        TRY(launch(streams[i]));
    TRY(cuCtxSynchronize());
    for (uint32_t i = 0; i < count; i++)
        TRY(cuStreamDestroy(streams[i]));
    return true;
}

static bool cycle_handles(const bench_request *request, bench_reply *reply)
{
    void *handles = calloc(request->count, sizeof(CUdeviceptr));
    snprintf(reply->text, sizeof reply->text, "out of memory");
    bool ok = handles && (request->operation == BENCH_STREAMS
                              ? cycle_streams(handles, request->count, reply)
                              : cycle_allocations(handles, request->count, reply));
    free(handles);
    return ok;
}

bool runner_serve(const bench_request *request, uint8_t *arena, bench_reply *reply)
{
    switch (request->operation) {
    case BENCH_LOAD: return load(arena, reply);
    case BENCH_UNLOAD:
        for (uint32_t i = 0; i < job.buffer_count; i++)
            TRY(cuMemFree(buffers[i]));
        break;
    case BENCH_CLEAR: TRY(cuMemsetD8(buffers[0], 0, job.buffers[0].size)); break;
    case BENCH_FETCH:
        TRY(cuMemcpyDtoH(arena + job.buffers[0].offset, buffers[0], job.buffers[0].size));
        break;
    case BENCH_QUEUE:
    case BENCH_REPEAT:
        for (uint32_t i = 0; i < request->count; i++) {
            TRY(launch(NULL));
            if (request->operation == BENCH_REPEAT)
                TRY(cuCtxSynchronize());
        }
        break;
    case BENCH_COPY: TRY(cuMemcpyDtoD(buffers[0], buffers[1], job.buffers[0].size)); break;
    case BENCH_ALLOCATIONS:
    case BENCH_STREAMS: return cycle_handles(request, reply);
    }
    TRY(cuCtxSynchronize());
    return true;
}
