#include "cudart/records.h"

#include "util/alloc.h"

#include <sys/mman.h>

enum { FIRST_BLOCK_BYTES = 16 << 10, LARGEST_BLOCK_BYTES = 256 << 10 };

typedef union record {
    union record *next_free;
    char bytes[HD_RT_RECORD_BYTES];
} record;

static record *first_free, *unused;
static size_t unused_count, block_bytes = FIRST_BLOCK_BYTES;

void *hd_rt_new_record(void)
{
    record *reused = first_free;
    if (reused) {
        first_free = reused->next_free;
        return reused;
    }
    if (!unused_count) {
        unused = hd_mmap(NULL, block_bytes, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
        if (!unused)
            return NULL;
        unused_count = block_bytes / sizeof(record);
        block_bytes = HD_MIN(2 * block_bytes, LARGEST_BLOCK_BYTES);
    }
    unused_count--;
    return unused++;
}

void hd_rt_free_record(void *freed)
{
    ((record *)freed)->next_free = first_free;
    first_free = freed;
}
