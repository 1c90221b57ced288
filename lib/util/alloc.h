/* Every allocation, mapping and thread goes through here, so that tests can fail each in turn. */
#ifndef HD_UTIL_ALLOC_H
#define HD_UTIL_ALLOC_H

#include "util/base.h"

#include <pthread.h>
#include <sys/types.h>

/* These return null on failure. Release their memory with free(). */
void *hd_malloc(size_t size);
void *hd_calloc(size_t count, size_t size);
void *hd_realloc(void *memory, size_t size);
void *hd_aligned_alloc(size_t alignment, size_t size);
char *hd_strdup(const char *text);
void *hd_memdup(const void *bytes, size_t size);

/* As mmap, but null on failure. */
void *hd_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);

/* Starts a named thread with asynchronous signals blocked: those belong to the host program. */
bool hd_thread_start(pthread_t *thread, const char *name, void *(*run)(void *), void *argument);
/* Whether that started the calling thread. */
bool hd_thread_is_ours(void);

/* Makes request number `count` from now fail (0 is the next), and all later ones too if
 * `persistent`. A negative count turns this off. */
void hd_inject_failure(int64_t count, bool persistent);
bool hd_injected_failure_happened(void);

#endif
