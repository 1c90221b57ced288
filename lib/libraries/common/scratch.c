#include "libraries/common/scratch.h"

#include "util/alloc.h"

#include <stdlib.h>

enum { ALIGNMENT = 4096, MOST_KEPT = 16 << 20 };

/* Workers last as long as the process, so nothing frees up to MOST_KEPT bytes. */
static _Thread_local struct {
    void *memory;
    size_t bytes;
    hd_host_cleanup cleanup; /* has a call while it is due */
} kept;

static void give_back(void)
{
    free(kept.memory);
    kept.memory = NULL;
    kept.cleanup.call = NULL;
}

void *hd_part_scratch(hd_host_run *run, size_t count, size_t size)
{
    size_t bytes;
    const bool fits = !__builtin_mul_overflow(count, size, &bytes) && bytes < SIZE_MAX / 2;
    if (fits && (!kept.memory || bytes > kept.bytes)) {
        free(kept.memory);
        kept.bytes = hd_round_up(bytes + 1, ALIGNMENT);
        kept.memory = hd_aligned_alloc(ALIGNMENT, kept.bytes);
    }
    if (kept.memory && kept.bytes > MOST_KEPT && !kept.cleanup.call) {
        kept.cleanup.call = give_back;
        hd_host_after_part(&kept.cleanup);
    }
    if (fits && kept.memory)
        return kept.memory;
    hd_host_fail(run, CUDA_ERROR_OUT_OF_MEMORY, "no memory to work in");
    return NULL;
}
