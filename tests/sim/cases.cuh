// Many small programs in one compilation: the first argument names the one to run.
#ifndef HD_TESTS_SIM_CASES_CUH
#define HD_TESTS_SIM_CASES_CUH

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct Case {
    static inline Case *first;
    const char *name;
    void (*run)();
    Case *next;
    Case(const char *name, void (*run)()) : name(name), run(run), next(first) { first = this; }
};

#define CASE(name)                              \
    static void run_##name();                   \
    static Case case_##name(#name, run_##name); \
    static void run_##name()

#define REQUIRE(condition)                                                  \
    do {                                                                    \
        if (!(condition)) {                                                 \
            fprintf(stderr, "line %d: not so: %s\n", __LINE__, #condition); \
            exit(3);                                                        \
        }                                                                   \
    } while (0)

template <class T> struct Device {
    T *data = nullptr;
    size_t count;
    explicit Device(size_t count, bool zeroed = true) : count(count)
    {
        REQUIRE(cudaMalloc(&data, count * sizeof(T)) == cudaSuccess);
        if (zeroed)
            cudaMemset(data, 0, count * sizeof(T));
        cudaDeviceSynchronize();
    }
    Device(const Device &) = delete;
    ~Device() { cudaFree(data); }
    operator T *() const { return data; }
    T at(size_t index) const
    {
        T value;
        REQUIRE(cudaMemcpy(&value, data + index, sizeof value, cudaMemcpyDeviceToHost) ==
                cudaSuccess);
        return value;
    }
};

struct Stream {
    cudaStream_t handle;
    Stream() { REQUIRE(cudaStreamCreateWithFlags(&handle, cudaStreamNonBlocking) == cudaSuccess); }
    Stream(const Stream &) = delete;
    ~Stream() { cudaStreamSynchronize(handle), cudaStreamDestroy(handle); }
    operator cudaStream_t() const { return handle; }
};

static int run_case(int argc, char **argv)
{
    for (const Case *each = Case::first; each; each = each->next) {
        if (argc < 2) {
            puts(each->name);
        } else if (!strcmp(argv[1], each->name)) {
            each->run();
            cudaDeviceSynchronize();
            return 0;
        }
    }
    return argc < 2 ? 0 : 2;
}

#endif
