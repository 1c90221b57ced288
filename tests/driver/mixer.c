#include "tests/driver/mixer.h"

#include "cuda/entry.h"

typedef struct mixing {
    uint32_t *to;
    const uint32_t *from;
    size_t count;
    uint32_t value;
} mixing;

atomic_int mixer_copies;

static void declare(hd_host_run *run, const void *arguments)
{
    const mixing *job = arguments;
    size_t bytes = job->count * sizeof *job->to;
    if (hd_host_reads(run, (hd_host_range){.address = job->from, .bytes = bytes}))
        hd_host_writes(run, (hd_host_range){.address = job->to, .bytes = bytes});
}

static CUresult mix(const void *arguments, uint64_t part)
{
    const mixing *job = arguments;
    job->to[part] = job->from[part] * 31 + job->value;
    return CUDA_SUCCESS;
}

static void retain(const void *arguments)
{
    (void)arguments;
    mixer_copies++;
}

static void release(const void *arguments)
{
    (void)arguments;
    mixer_copies--;
}

CUresult launch_host_kernel(CUstream stream, const hd_host_code *code, uint64_t parts,
                            const void *arguments, size_t argument_bytes)
{
    HD_ENTER_STREAM(found, stream);
    return hd_host_kernel_launch(found, code, parts, arguments, argument_bytes);
}

CUresult mix_words(CUstream stream, CUdeviceptr to, CUdeviceptr from, size_t count, uint32_t value)
{
    static const hd_host_code code = {"mixer", declare, mix, retain, release};
    const mixing job = {(uint32_t *)(uintptr_t)to, (const uint32_t *)(uintptr_t)from, count, value};
    return launch_host_kernel(stream, &code, count, &job, sizeof job);
}
