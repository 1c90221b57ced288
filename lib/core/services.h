/* What a context gives device code: the printf buffer and the malloc heap. */
#ifndef HD_CORE_SERVICES_H
#define HD_CORE_SERVICES_H

#include "core/object.h"
#include "util/ranges.h"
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
    uint8_t *heap; /* mapped by the first malloc */
    size_t heap_bytes;
    hd_ranges heap_ranges;
    hd_tree heap_blocks; /* of hd_range, by address */
} hd_services;

void hd_services_init(hd_services *services);
void hd_services_free(hd_services *services);

/* heddle_host.service. Needs no lock. */
heddle_status hd_service(const heddle_launch *launch, heddle_service service,
                         const uint64_t *arguments, uint64_t *result);

/* Writes what kernels have printed to stdout. May unlock. */
void hd_services_flush(hd_context *context);

/* Whether device code has called malloc, which fixes the heap's size. */
bool hd_services_heap_in_use(hd_services *services);

#endif
