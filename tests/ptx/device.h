/* Running PTX through the driver API. Any failure fails the test. */
#ifndef HD_TESTS_PTX_DEVICE_H
#define HD_TESTS_PTX_DEVICE_H

#include <check.h>
#include <cuda.h>

#define MUST(call) ck_assert_int_eq(call, CUDA_SUCCESS)

enum { INTERPRETER, JIT, ENGINE_COUNT };

/* Makes a context current. A process can choose its engine only once. */
CUcontext open_device(int engine);
CUmodule load_module(const void *image);
/* Zeroed, and visible to the host. */
void *allocate_managed(size_t bytes);

#endif
