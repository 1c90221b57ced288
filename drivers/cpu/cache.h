/* Compiled kernels on disk. Whatever goes wrong here costs only time. */
#ifndef HD_CPU_CACHE_H
#define HD_CPU_CACHE_H

#include "drivers/cpu/client.h"
#include "util/digest.h"

#include <limits.h>

typedef struct hd_cache_entry {
    char path[PATH_MAX]; /* empty if there is no cache that can be trusted */
} hd_cache_entry;

/* Names the entry after all that shapes the code: the IR, the request, this build and the
 * processor.
 */
void hd_cache_locate(const hd_jit_request *request, hd_digest ir, hd_cache_entry *entry);

/* A link is named after a kernel's source and this build, and leads to one of the kernel's entries,
 * for the sake of its notes. */
void hd_cache_locate_link(hd_digest source, hd_cache_entry *link);
void hd_cache_link(hd_digest source, const hd_cache_entry *entry);

/* Whether the entry's file is there and whole. Appends its notes to `notes`, if that is not null.
 */
bool hd_cache_check(const hd_cache_entry *entry, hd_jit_reply *reply, hd_text *notes);

/* Writes atomically, and drops the least recently used entries when the cache is too large. */
bool hd_cache_store(const hd_cache_entry *entry, const hd_jit_object *object, const hd_text *notes);

#endif
