// Programs that make it hard for heddle check and heddle profile to record, or to finish.
#include "tests/sim/cases.cuh"

#include <assert.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

__global__ void fill(int *data, size_t count)
{
    for (size_t i = threadIdx.x; i < count; i += blockDim.x)
        data[i] = 1;
}

__global__ void spin(volatile int *flag)
{
    while (!*flag) {
    }
}

__global__ void give_up(int how, int *data)
{
    assert(how != 0);
    if (how == 1)
        __trap();
    free(data);
}

static void overrun(int *data)
{
    fill<<<1, 32>>>(data, 33);
    cudaDeviceSynchronize();
}

static void limit(int resource, rlim_t value)
{
    const rlimit both = {value, value};
    REQUIRE(!setrlimit(resource, &both));
}

// The number after a label in one of /proc's files.
static size_t read_figure(const char *path, const char *label)
{
    char text[4096] = "";
    FILE *file = fopen(path, "r");
    REQUIRE(file && fread(text, 1, sizeof text - 1, file) && strstr(text, label));
    fclose(file);
    return strtoull(strstr(text, label) + strlen(label), nullptr, 10);
}

static void leave_room_for(size_t bytes)
{
    limit(RLIMIT_AS, read_figure("/proc/self/status", "VmSize:") * 1024 + bytes);
}

CASE(overrun)
{
    overrun(Device<int>(32));
}

CASE(no_descriptors)
{
    Device<int> data(32);
    limit(RLIMIT_NOFILE, 0);
    overrun(data);
}

CASE(no_disk)
{
    Device<int> data(32);
    limit(RLIMIT_FSIZE, 0);
    overrun(data);
}

// As a daemon does. What then has those numbers must stay empty and open.
CASE(reused_descriptors)
{
    int *data;
    cudaMallocManaged(&data, 32 * sizeof *data);
    for (int fd = 3; fd < 64; fd++)
        close(fd);
    FILE *own = tmpfile();
    for (int fd = 4; fd < 64; fd++)
        REQUIRE(own && dup2(fileno(own), fd) == fd);
    data[0] = 0;
    overrun(data);
    cudaFree(data);
    struct stat status;
    for (int fd = 3; fd < 64; fd++)
        REQUIRE(!fstat(fd, &status) && status.st_size == 0);
}

CASE(no_descriptors_at_start)
{
    limit(RLIMIT_NOFILE, 0);
    cudaFree(nullptr);
}

CASE(no_memory_at_start)
{
    leave_room_for(0);
    cudaFree(nullptr);
}

// The kernel must be stopped, as it would crawl on for minutes.
CASE(no_memory)
{
    const size_t count = 64 << 20;
    Device<int> data(count, false);
    fill<<<1, 32>>>(data, 32);
    cudaDeviceSynchronize();
    leave_room_for(4 << 20);
    fill<<<1, 32>>>(data, count);
    REQUIRE(cudaDeviceSynchronize() == cudaErrorMemoryAllocation);
}

CASE(managed_without_descriptors)
{
    int *data;
    cudaFree(nullptr);
    limit(RLIMIT_NOFILE, 0);
    cudaMallocManaged(&data, 4);
    cudaFree(data);
}

CASE(killed_in_a_kernel)
{
    int *flag;
    cudaMallocManaged(&flag, 4);
    *flag = 0;
    spin<<<1, 1>>>(flag);
    raise(SIGKILL);
}

CASE(endless)
{
    Device<int> flag(1);
    spin<<<1, 1>>>(flag);
}

// The fault cancels the overrun, so nothing can find that.
static void ignore_fault(int how)
{
    Device<int> data(32);
    give_up<<<1, 1>>>(how, data);
    overrun(data);
    cudaDeviceReset();
    exit(0);
}

CASE(ignored_assertion)
{
    ignore_fault(0);
}

CASE(ignored_trap)
{
    ignore_fault(1);
}

CASE(ignored_bad_free)
{
    ignore_fault(2);
}

CASE(exit_in_an_endless_kernel)
{
    Device<int> flag(1);
    spin<<<1, 1>>>(flag);
    exit(0);
}

CASE(exit_before_an_overrun)
{
    Device<int> data(32);
    fill<<<1, 32>>>(data, 33);
    exit(0);
}

CASE(quick_exit_with_a_leak)
{
    Device<int> data(32);
    _exit(0);
}

CASE(quick_exit_when_done)
{
    fill<<<1, 32>>>(Device<int>(32), 32);
    _exit(0);
}

// Prints how many reads of the page map, mostly, each size took.
CASE(many_managed)
{
    for (int count : {100, 1000}) {
        const size_t before = read_figure("/proc/self/io", "syscr:");
        for (int i = 0; i < count; i++) {
            int *data;
            cudaMallocManaged(&data, 256);
            data[0] = 0;
            fill<<<1, 32>>>(data, 32);
            cudaDeviceSynchronize();
        }
        printf("%zu ", read_figure("/proc/self/io", "syscr:") - before);
    }
}

int main(int argc, char **argv)
{
    return run_case(argc, argv);
}
