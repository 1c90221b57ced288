// For cases that need a process of their own, as those with a sticky error do.
#ifndef HD_TESTS_CHILD_CUH
#define HD_TESTS_CHILD_CUH

#include "tests/harness/check.cuh"

#include <sys/wait.h>
#include <unistd.h>

namespace check
{

// Runs `work` in a forked child, which must make a check and pass them all. A child can use CUDA
// only if this process has not started it.
template <class Work> void in_child(Work work)
{
    fflush(nullptr);
    pid_t child = fork();
    if (child == 0) {
        made = failed = 0;
        work();
        exit(check_result());
    }
    int status = -1;
    CHECK(child > 0 && waitpid(child, &status, 0) == child && status == 0);
}

} // namespace check

#endif
