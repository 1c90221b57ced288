// Checks for self-checking CUDA programs, whose main ends with `return check_result();`.
// Only C headers are included, because every program is compiled twice on each test run.
#ifndef HD_TESTS_CHECK_CUH
#define HD_TESTS_CHECK_CUH

#include <cuda_runtime.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// A failed check is reported and counted, and the program goes on. Each gives whether it held.
#define CHECK(...) check::holds(!!(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)
#define CHECK_EQ(actual, ...) check::equal(actual, __VA_ARGS__, #actual, -1, __FILE__, __LINE__)
#define CHECK_NEAR(actual, expected, tolerance) \
    check::near(actual, expected, tolerance, #actual, __FILE__, __LINE__)
#define CHECK_ERROR(call, code) CHECK_EQ(int(call), int(code))

// Compares array[i] with an expression in `i`, for each i below count, which must be positive.
// Stops at the first difference.
#define CHECK_EACH(array, count, ...)                                                  \
    for (long long i = 0, end_ = (long long)(count); CHECK(end_ > 0) && i < end_; i++) \
        if (!check::equal((array)[i], (__VA_ARGS__), #array, i, __FILE__, __LINE__))   \
    break

// A runtime or driver call that must succeed; otherwise the program ends.
#define CHECK_CUDA(...) check::succeeded(int(__VA_ARGS__), #__VA_ARGS__, __FILE__, __LINE__)

// The launches so far were accepted, and have finished without a fault.
#define CHECK_SYNC() (CHECK_CUDA(cudaGetLastError()), CHECK_CUDA(cudaDeviceSynchronize()))

// For device code. A failure faults the kernel, which the next CHECK_SYNC reports.
#define DEVICE_CHECK(...)                                                                        \
    do {                                                                                         \
        if (!(__VA_ARGS__)) {                                                                    \
            printf("%s:%d: block %u, thread %u: not true: %s\n", __FILE__, __LINE__, blockIdx.x, \
                   threadIdx.x, #__VA_ARGS__);                                                   \
            __trap();                                                                            \
        }                                                                                        \
    } while (0)

namespace check
{

inline int made = 0, failed = 0;

// Names the case in the reports that follow, where one line checks many cases.
inline char context[128] = "";
#define CHECK_CONTEXT(...) snprintf(check::context, sizeof check::context, __VA_ARGS__)

inline void begin_report(const char *file, int line)
{
    failed++;
    fprintf(stderr, "%s:%d: %s%s", file, line, context, *context ? ": " : "");
}

inline void print(double value)
{
    fprintf(stderr, "%.17g (%a)", value, value);
}

inline void print(float value)
{
    fprintf(stderr, "%.9g (%a)", value, value);
}

template <class T> void print(T *value)
{
    fprintf(stderr, "%p", (const void *)value);
}

template <class T> void print(T value)
{
    fprintf(stderr, "%lld (0x%llx)", (long long)value, (unsigned long long)value);
}

inline bool holds(bool condition, const char *text, const char *file, int line)
{
    made++;
    if (!condition) {
        begin_report(file, line);
        fprintf(stderr, "not true: %s\n", text);
    }
    return condition;
}

template <class Actual, class Expected>
bool equal(Actual actual, Expected expected, const char *text, long long index, const char *file,
           int line)
{
    made++;
    if (actual == expected)
        return true;
    begin_report(file, line);
    fputs(text, stderr);
    if (index >= 0)
        fprintf(stderr, "[%lld]", index);
    fputs(" is ", stderr);
    print(actual);
    fputs(", expected ", stderr);
    print(expected);
    fputc('\n', stderr);
    return false;
}

inline bool near(double actual, double expected, double tolerance, const char *text,
                 const char *file, int line)
{
    bool close = actual - expected <= tolerance && expected - actual <= tolerance;
    return close ? holds(true, text, file, line) : equal(actual, expected, text, -1, file, line);
}

inline void succeeded(int code, const char *text, const char *file, int line)
{
    made++;
    if (code == 0)
        return;
    begin_report(file, line);
    fprintf(stderr, "%s gave %d (%s)\n", text, code, cudaGetErrorName(cudaError_t(code)));
    exit(EXIT_FAILURE);
}

// Zeroed managed memory, which converts to its pointer.
template <class T> class Array
{
  public:
    explicit Array(size_t count) : count_(count)
    {
        CHECK_CUDA(cudaMallocManaged((void **)&items_, count * sizeof(T)));
        clear();
    }
    Array(const Array &) = delete;
    Array &operator=(const Array &) = delete;
    ~Array() { cudaFree(items_); }

    operator T *() const { return items_; }
    T *data() const { return items_; }
    size_t size() const { return count_; }
    void clear() { memset((void *)items_, 0, count_ * sizeof(T)); }

  private:
    T *items_ = nullptr;
    size_t count_;
};

// Scrambles a number: test data that host and device can both compute.
__host__ __device__ inline uint32_t mix(uint32_t x)
{
    x = (x + 0x9E3779B9u) * 0x2C9277B5u;
    x = (x ^ (x >> 15)) * 0x5F356495u;
    return x ^ (x >> 13);
}

} // namespace check

// The program's exit status. A program that checked nothing has not passed.
inline int check_result()
{
    if (check::failed || !check::made)
        fprintf(stderr, "%d of %d checks failed\n", check::failed, check::made);
    return check::failed || !check::made ? EXIT_FAILURE : EXIT_SUCCESS;
}

#endif
