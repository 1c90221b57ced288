/* What the runtime's and the graphs' suites share. A function here fails the test on any error. */
#ifndef HD_TESTS_RUNTIME_SUPPORT_H
#define HD_TESTS_RUNTIME_SUPPORT_H

#include "tests/harness/suite.h"
#include "util/base.h"

#include <cuda.h>
#include <cuda_runtime.h>
#include <semaphore.h>
#include <stdlib.h>
#include <string.h>

#define OK(...) ck_assert_int_eq((int)(__VA_ARGS__), 0)
#define FAILS(call, error) ck_assert_int_eq((int)(call), (int)(error))

/* Call it before anything that starts the driver. */
void hd_use_devices(const char *devices);

/* The kernels, each of which takes a pointer and a 32-bit value:
 *   add     every thread adds the value to *pointer
 *   digit   *pointer = 10 * *pointer + value, which shows the order that kernels ran in
 *   trap    faults */
cudaKernel_t hd_kernel(const char *name);
cudaError_t hd_launch(const char *name, int *pointer, int value, cudaStream_t stream);

/* Zeroed managed memory. */
int *hd_new_ints(size_t count);
cudaStream_t hd_new_stream(unsigned int flags);
cudaEvent_t hd_new_event(void);

/* Holds a stream up until the gate is opened. */
void hd_close_gate(sem_t *gate, cudaStream_t stream);
void hd_open_gate(sem_t *gate);

/* Runs `work` on each of `count` threads at once, passing it the thread's number. */
void hd_on_threads(int count, void (*work)(int number));

/* Calls `attempt` with its first allocation failing, then its second, and so on until it meets no
 * failure. It must report exhausted memory each time, and succeed at last. */
void hd_exhaust_in_turn(cudaError_t (*attempt)(void));

#endif
