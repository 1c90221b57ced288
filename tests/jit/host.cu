// Runs one small kernel, checks that no child process shows, and says which engine it ended on.
// With the argument `busy` it launches until the log, which must go to a file, reports a compile.
#include "tests/harness/check.cuh"

#include <cerrno>
#include <csignal>
#include <cstring>
#include <fstream>
#include <link.h>
#include <string>
#include <sys/wait.h>

__global__ void add_squares(unsigned *sums, int rounds)
{
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    for (int round = 0; round < rounds; round++)
        sums[i] += i * i;
}

static volatile sig_atomic_t child_signals;

static bool kernel_is_loaded()
{
    auto is_kernel = [](dl_phdr_info *library, size_t, void *) {
        return int(strstr(library->dlpi_name, "/kernel-") || strstr(library->dlpi_name, "/fd/"));
    };
    return dl_iterate_phdr(is_kernel, nullptr) != 0;
}

// A library is listed before dlopen returns it, so being loaded does not mean that this is over.
static bool compile_is_logged()
{
    std::ifstream log("/proc/self/fd/2");
    for (std::string line; std::getline(log, line);)
        if (line.find("info: compiled") != std::string::npos)
            return true;
    return false;
}

int main(int argc, char **)
{
    signal(SIGCHLD, [](int) { child_signals = 1; });
    const int threads = 64 * 128, rounds = argc > 1 ? 100 : 1;
    check::Array<unsigned> sums(threads);
    unsigned launches = 0;
    for (bool last = false; !last; launches++) {
        last = argc == 1 || compile_is_logged();
        add_squares<<<64, 128>>>(sums, rounds);
        CHECK_SYNC();
    }
    CHECK_EACH(sums, threads, unsigned(i * i) * rounds * launches);
    CHECK(waitpid(-1, nullptr, WNOHANG) == -1 && errno == ECHILD);
    CHECK(!child_signals);
    puts(kernel_is_loaded() ? "compiled" : "interpreted");
    return check_result();
}
