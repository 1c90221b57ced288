#include "util/digest.h"

#include <xxhash.h>

hd_digest hd_digest_of(const void *bytes, size_t length, hd_digest before)
{
    XXH128_hash_t hash = XXH3_128bits(bytes, length);
    uint64_t both[] = {before.low, before.high, hash.low64, hash.high64};
    hash = XXH3_128bits(both, sizeof both);
    return (hd_digest){hash.low64, hash.high64};
}
