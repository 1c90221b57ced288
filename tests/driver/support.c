#include "tests/driver/support.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_THREADS = 64 };

static char path[PATH_MAX];

const char *kernels_path(void)
{
    return path;
}

session open_device(CUdevice device)
{
    session opened;
    OK(cuCtxCreate(&opened.context, NULL, 0, device));
    OK(cuModuleLoad(&opened.module, kernels_path()));
    return opened;
}

session start(const char *devices)
{
    setenv("HEDDLE_DEVICES", devices, 1);
    OK(cuInit(0));
    return open_device(0);
}

CUfunction kernel_of(session where, const char *name)
{
    CUfunction function;
    OK(cuModuleGetFunction(&function, where.module, name));
    return function;
}

CUstream new_stream(unsigned int flags)
{
    CUstream stream;
    OK(cuStreamCreate(&stream, flags));
    return stream;
}

CUevent new_event(unsigned int flags)
{
    CUevent event;
    OK(cuEventCreate(&event, flags));
    return event;
}

_Atomic uint32_t *new_words(size_t count)
{
    void *memory;
    OK(cuMemAllocHost(&memory, count * sizeof(uint32_t)));
    return memset(memory, 0, count * sizeof(uint32_t));
}

CUresult run(CUfunction function, CUstream stream, CUdeviceptr address, uint32_t value)
{
    return cuLaunchKernel(function, 1, 1, 1, 1, 1, 1, 0, stream, (void *[]){&address, &value},
                          NULL);
}

_Atomic uint32_t *hold(CUstream stream)
{
    _Atomic uint32_t *gate = new_words(1);
    OK(cuStreamWaitValue32(stream, ADDRESS(gate), 1, CU_STREAM_WAIT_VALUE_EQ));
    return gate;
}

uint32_t read_word(CUdeviceptr address)
{
    uint32_t word;
    OK(cuMemcpyDtoH(&word, address, sizeof word));
    return word;
}

size_t free_memory(void)
{
    size_t available, total;
    OK(cuMemGetInfo(&available, &total));
    return available;
}

int divert(int fd)
{
    int diversion = memfd_create("output", 0);
    ck_assert_int_eq(dup2(diversion, fd), fd);
    return diversion;
}

const char *diverted_text(int diversion)
{
    static char text[4096];
    ssize_t length = pread(diversion, text, sizeof text - 1, 0);
    ck_assert_int_ge(length, 0);
    text[length] = '\0';
    return text;
}

typedef struct job {
    pthread_t thread;
    void (*work)(size_t index);
    size_t index;
} job;

static void *run_job(void *argument)
{
    const job *own = argument;
    own->work(own->index);
    return NULL;
}

void run_threads(size_t count, void (*work)(size_t index))
{
    job jobs[MAX_THREADS];
    ck_assert_uint_le(count, MAX_THREADS);
    for (size_t i = 0; i < count; i++) {
        jobs[i] = (job){.work = work, .index = i};
        ck_assert_int_eq(pthread_create(&jobs[i].thread, NULL, run_job, &jobs[i]), 0);
    }
    for (size_t i = 0; i < count; i++)
        pthread_join(jobs[i].thread, NULL);
}

partner start_partner(void (*work)(int socket))
{
    int ends[2];
    ck_assert_int_eq(socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends), 0);
    fflush(NULL);
    pid_t pid = fork();
    ck_assert_int_ge(pid, 0);
    close(ends[pid != 0]);
    if (!pid) {
        work(ends[1]);
        exit(0);
    }
    return (partner){pid, ends[0]};
}

void finish_partner(partner other)
{
    int status;
    ck_assert_int_eq(waitpid(other.pid, &status, 0), other.pid);
    ck_assert_int_eq(status, 0);
    close(other.socket);
}

typedef union control {
    struct cmsghdr header;
    char bytes[CMSG_SPACE(sizeof(int))];
} control;

void send_message(int socket, const void *bytes, size_t size, int fd)
{
    control rights = {.bytes = {0}};
    rights.header = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof fd), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
    memcpy(rights.bytes + CMSG_LEN(0), &fd, sizeof fd);
    struct msghdr message = {.msg_iov = &(struct iovec){(void *)bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = fd >= 0 ? sizeof rights : 0};
    ck_assert_int_eq(sendmsg(socket, &message, 0), size);
}

int receive_message(int socket, void *bytes, size_t size)
{
    control rights;
    int fd = -1;
    struct msghdr message = {.msg_iov = &(struct iovec){bytes, size},
                             .msg_iovlen = 1,
                             .msg_control = &rights,
                             .msg_controllen = sizeof rights};
    ck_assert_int_eq(recvmsg(socket, &message, 0), size);
    if (message.msg_controllen)
        memcpy(&fd, rights.bytes + CMSG_LEN(0), sizeof fd);
    return fd;
}

Suite *hd_test_suite(void)
{
    const char *source = getenv("HEDDLE_TEST_SOURCE");
    snprintf(path, sizeof path, "%s/tests/driver/kernels.ptx", source ? source : ".");
    /* A compiler at work in the background would blur the counts of threads and memory. */
    setenv("HEDDLE_JIT", "never", 0);
    Suite *suite = suite_create("driver");
    add_device_tests(suite);
    add_context_tests(suite);
    add_module_tests(suite);
    add_launch_tests(suite);
    add_cluster_tests(suite);
    add_cluster_graph_tests(suite);
    add_resource_tests(suite);
    add_stream_tests(suite);
    add_host_kernel_tests(suite);
    add_lock_tests(suite);
    add_log_tests(suite);
    add_memory_tests(suite);
    add_pool_tests(suite);
    add_reach_tests(suite);
    add_footprint_tests(suite);
    add_sharing_tests(suite);
    add_safety_tests(suite);
    return suite;
}
