// For extremes.sh. The argument chooses what to do.
#include "tests/harness/check.cuh"

#include <csignal>
#include <cstring>
#include <thread>
#include <unistd.h>

__global__ void spin(volatile int *started)
{
    for (*started = 1; *started;)
        continue;
}

__global__ void mark_milestones(unsigned long long *seen)
{
    unsigned long long id = blockIdx.x * (unsigned long long)blockDim.x + threadIdx.x;
    if (id % (1 << 30) == 1023)
        seen[id >> 30] = id;
}

// Ctrl-C comes while every worker is in a kernel and this thread waits for them.
static void interrupt(bool handled)
{
    signal(SIGINT, handled ? +[](int) { _exit(7); } : SIG_DFL);
    check::Array<int> started(1);
    volatile int *flag = started;
    spin<<<64, 64>>>(flag);
    std::thread([flag] {
        while (!*flag)
            usleep(1000);
        kill(getpid(), SIGINT);
    }).detach();
    CHECK_SYNC();
}

int main(int, char **argv)
{
    if (strcmp(argv[1], "huge-grid") != 0) {
        interrupt(strcmp(argv[1], "handled") == 0);
        return 1;
    }
    check::Array<unsigned long long> seen(6);
    mark_milestones<<<(1 << 22) + 1, 1024>>>(seen);
    CHECK_SYNC();
    CHECK_EACH(seen, 6, i < 5 ? ((unsigned long long)i << 30) + 1023 : 0);
    return check_result();
}
