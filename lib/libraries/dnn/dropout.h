/* Dropout. The program's *states* hold a seed and count the masks that have been drawn. A mask is
 * only a key, from which a hash tells whether it keeps an element, so that no part waits for
 * another and a reserve need not hold a bit for each element. */
#ifndef HD_LIBRARIES_DNN_DROPOUT_H
#define HD_LIBRARIES_DNN_DROPOUT_H

#include "libraries/dnn/call.h"

typedef struct hd_dropout {
    float probability;
    void *states;
} hd_dropout;

typedef struct hd_dropout_mask {
    uint64_t key;
    double probability;
} hd_dropout_mask;

/* False, and says nothing, if that is not a descriptor. */
bool hd_dropout_find(cudnnDropoutDescriptor_t descriptor, hd_dropout *dropout);

/* For a host kernel's `declare`, so that each launch of a graph draws anew. */
hd_dropout_mask hd_dropout_draw(hd_host_run *run, const hd_dropout *dropout);

/* Zeroes or scales up the elements that are numbered from `first`. */
void hd_drop(hd_dropout_mask mask, int64_t first, double *values, int64_t count);
void hd_drop_floats(hd_dropout_mask mask, int64_t first, float *values, int64_t count);

#endif
