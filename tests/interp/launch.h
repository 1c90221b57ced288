/* Runs a program in the interpreter, with no driver behind it. */
#ifndef HD_TESTS_INTERP_LAUNCH_H
#define HD_TESTS_INTERP_LAUNCH_H

#include "interp/interp.h"

typedef struct hd_test_launch {
    uint32_t block[3]; /* a 0 stands for 1 */
    void *buffer;      /* the kernel's one parameter */
    bool cancel;       /* once the kernel has set the buffer's first word */
    /* What came of it. */
    bool whole_block;
    heddle_status status;
    char message[512];
} hd_test_launch;

void hd_test_run(hd_ir_program *program, hd_test_launch *run);

#endif
