/* What a context gives device code: the printf buffer and the malloc heap. */
#ifndef HD_CORE_BASE_SERVICES_H
#define HD_CORE_BASE_SERVICES_H

#include "core/memory/space.h"
#include "util/text.h"

#include <heddle/driver.h>
#include <pthread.h>
#include <stdatomic.h>

/* Workers use these at any rate, so they have locks of their own, which are taken last. */
typedef struct hd_services {
    pthread_mutex_t output_lock;
    hd_text output;
    atomic_bool has_output;

    pthread_mutex_t heap_lock;
    hd_extent *heap;   /* mapped by the first malloc */
    size_t heap_bytes; /* the limit, until it is mapped */
    hd_ranges heap_ranges;
    hd_tree heap_blocks; /* of hd_range, by address */
} hd_services;

void hd_services_init(hd_services *services);

/* Gives back the heap and the buffer, once no kernel can run. */
void hd_services_clear(hd_services *services);

/* heddle_host.service. Needs no lock. */
heddle_status hd_service(const heddle_launch *launch, heddle_service service,
                         const uint64_t *arguments, uint64_t *result);

/* Writes what kernels have printed to stdout. Needs no lock. */
void hd_services_print(hd_services *services);

/* False once device code has called malloc, which fixes the size. */
bool hd_services_resize_heap(hd_services *services, size_t size);

#endif
