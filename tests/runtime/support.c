#include "tests/runtime/support.h"

#include "util/alloc.h"

#define KERNEL(name, body)                                                 \
    ".visible .entry " name "(.param .u64 pointer, .param .u32 value) {\n" \
    ".reg .b64 p; .reg .b32 v, old;\n"                                     \
    "ld.param.u64 p, [pointer]; ld.param.u32 v, [value];\n" body "\nret; }\n"

/* clang-format off */
static const char ptx[] =
    ".version 7.0\n.target sm_75\n.address_size 64\n"
    KERNEL("add", "red.add.u32 [p], v;")
    KERNEL("digit", "ld.u32 old, [p]; mad.lo.u32 old, old, 10, v; st.u32 [p], old;")
    KERNEL("trap", "trap;");
/* clang-format on */

static cudaLibrary_t library;

void hd_use_devices(const char *devices)
{
    OK(setenv("HEDDLE_DEVICES", devices, 1));
}

static void load_library(void)
{
    OK(cudaLibraryLoadData(&library, ptx, NULL, NULL, 0, NULL, NULL, 0));
}

cudaKernel_t hd_kernel(const char *name)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    cudaKernel_t kernel;
    OK(cudaLibraryGetKernel(&kernel, library, name));
    return kernel;
}

cudaError_t hd_launch(const char *name, int *pointer, int value, cudaStream_t stream)
{
    dim3 one = {1, 1, 1};
    return cudaLaunchKernel(hd_kernel(name), one, one, (void *[]){&pointer, &value}, 0, stream);
}

int *hd_new_ints(size_t count)
{
    void *memory;
    OK(cudaMallocManaged(&memory, count * sizeof(int), cudaMemAttachGlobal));
    return memset(memory, 0, count * sizeof(int));
}

cudaStream_t hd_new_stream(unsigned int flags)
{
    cudaStream_t stream;
    OK(cudaStreamCreateWithFlags(&stream, flags));
    return stream;
}

cudaEvent_t hd_new_event(void)
{
    cudaEvent_t event;
    OK(cudaEventCreate(&event));
    return event;
}

static void wait_at_gate(void *gate)
{
    while (sem_wait(gate) != 0)
        continue;
}

void hd_close_gate(sem_t *gate, cudaStream_t stream)
{
    OK(sem_init(gate, 0, 0));
    OK(cudaLaunchHostFunc(stream, wait_at_gate, gate));
}

void hd_open_gate(sem_t *gate)
{
    OK(sem_post(gate));
}

typedef struct job {
    pthread_t thread;
    void (*work)(int number);
    int number;
} job;

static void *run_job(void *argument)
{
    const job *own = argument;
    own->work(own->number);
    return NULL;
}

void hd_on_threads(int count, void (*work)(int number))
{
    job jobs[16];
    ck_assert_int_le(count, (int)HD_COUNT(jobs));
    for (int i = 0; i < count; i++) {
        jobs[i] = (job){.work = work, .number = i};
        OK(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]));
    }
    for (int i = 0; i < count; i++)
        OK(pthread_join(jobs[i].thread, NULL));
}

void hd_exhaust_in_turn(cudaError_t (*attempt)(void))
{
    for (int64_t count = 0;; count++) {
        hd_inject_failure(count, false);
        cudaError_t error = attempt();
        bool injected = hd_injected_failure_happened();
        hd_inject_failure(-1, false);
        FAILS(error, injected ? cudaErrorMemoryAllocation : cudaSuccess);
        if (!injected) {
            ck_assert_int_gt(count, 0);
            return;
        }
    }
}
