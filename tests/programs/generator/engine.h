/* An engine runs generated kernels in a process of its own, because HEDDLE_JIT is read only once,
 * and so that a crash or a hang costs one seed. */
#ifndef HD_GENERATOR_ENGINE_H
#define HD_GENERATOR_ENGINE_H

#include "tests/programs/generator/kernel.h"

#include <sys/types.h>

typedef struct hd_gen_engine {
    const char *mode; /* the value of HEDDLE_JIT; zero the rest */
    pid_t process;
    int channel;
    uint8_t *output; /* of the latest kernel */
} hd_gen_engine;

void hd_gen_engine_submit(hd_gen_engine *engine, const hd_gen_recipe *recipe);

/* Waits for the kernel. Returns null, or what went wrong. */
const char *hd_gen_engine_wait(hd_gen_engine *engine, uint32_t seconds);

void hd_gen_engine_stop(hd_gen_engine *engine);

#endif
