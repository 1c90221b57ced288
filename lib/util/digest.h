/* A hash wide enough to stand for what it was made of, unless someone set out to make two alike. */
#ifndef HD_UTIL_DIGEST_H
#define HD_UTIL_DIGEST_H

#include "util/base.h"

typedef struct hd_digest {
    uint64_t low, high;
} hd_digest;

/* Of the bytes, and of all that `before` stands for. */
hd_digest hd_digest_of(const void *bytes, size_t length, hd_digest before);

#endif
