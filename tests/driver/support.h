/* What the driver's tests share. Each test has a process of its own, so it may choose settings. */
#ifndef HD_TESTS_DRIVER_SUPPORT_H
#define HD_TESTS_DRIVER_SUPPORT_H

#include "tests/harness/suite.h"
#include "util/base.h"

#include <cuda.h>
#include <stdatomic.h>
#include <string.h>

#define PTX_HEADER ".version 8.0\n.target sm_75\n.address_size 64\n"
#define MIB ((size_t)1 << 20)

#define OK(call) ck_assert_int_eq(call, CUDA_SUCCESS)
#define FAILS(call, error) ck_assert_int_eq(call, CUDA_ERROR_##error)
#define ADDRESS(pointer) ((CUdeviceptr)(uintptr_t)(pointer))

/* Adds a case that holds the given tests. */
#define ADD_TESTS(suite, name, ...)                   \
    do {                                              \
        const TTest *tests[] = {__VA_ARGS__};         \
        TCase *test_case = hd_test_case(suite, name); \
        for (size_t i = 0; i < HD_COUNT(tests); i++)  \
            tcase_add_test(test_case, tests[i]);      \
    } while (0)

typedef struct session {
    CUcontext context;
    CUmodule module; /* kernels.ptx */
} session;

const char *kernels_path(void);

/* Starts the driver with that HEDDLE_DEVICES, and opens the first device. */
session start(const char *devices);

/* A new current context. */
session open_device(CUdevice device);

CUfunction kernel_of(session where, const char *name);
CUstream new_stream(unsigned int flags);
CUevent new_event(unsigned int flags);

/* Zeroed, pinned words. */
_Atomic uint32_t *new_words(size_t count);

/* One thread, with as many of these two arguments as the kernel takes. */
CUresult run(CUfunction function, CUstream stream, CUdeviceptr address, uint32_t value);

/* Blocks a stream until the returned word is set. */
_Atomic uint32_t *hold(CUstream stream);

uint32_t read_word(CUdeviceptr address);
size_t free_memory(void);

/* Sends a descriptor's output to memory; the second call gives what has been written so far. */
int divert(int fd);
const char *diverted_text(int diversion);

/* Runs `work` on that many threads, passing each its index. */
void run_threads(size_t count, void (*work)(size_t index));

/* A second process, for a test that has not started the driver yet. */
typedef struct partner {
    int pid, socket;
} partner;

partner start_partner(void (*work)(int socket));
void finish_partner(partner other);

/* Passes bytes and, unless `fd` is -1, a descriptor. Receiving returns that descriptor. */
void send_message(int socket, const void *bytes, size_t size, int fd);
int receive_message(int socket, void *bytes, size_t size);

void add_device_tests(Suite *suite);
void add_context_tests(Suite *suite);
void add_module_tests(Suite *suite);
void add_resource_tests(Suite *suite);
void add_launch_tests(Suite *suite);
void add_cluster_tests(Suite *suite);
void add_cluster_graph_tests(Suite *suite);
void add_host_kernel_tests(Suite *suite);
void add_lock_tests(Suite *suite);
void add_log_tests(Suite *suite);
void add_stream_tests(Suite *suite);
void add_memory_tests(Suite *suite);
void add_pool_tests(Suite *suite);
void add_reach_tests(Suite *suite);
void add_footprint_tests(Suite *suite);
void add_sharing_tests(Suite *suite);
void add_safety_tests(Suite *suite);

#endif
