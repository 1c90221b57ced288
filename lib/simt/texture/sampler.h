/* How a texture is to be sampled, as it was asked for: by the host, or by a reference's
 * initializer in PTX. */
#ifndef HD_SIMT_TEXTURE_SAMPLER_H
#define HD_SIMT_TEXTURE_SAMPLER_H

#include "util/base.h"

#include <cuda.h>

typedef struct hd_sampler {
    uint8_t address_modes[3]; /* CUaddress_mode */
    bool filtered, normalized, forces_unnormalized;
} hd_sampler;

#define HD_DEFAULT_SAMPLER                                                              \
    ((hd_sampler){.address_modes = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, \
                                    CU_TR_ADDRESS_MODE_CLAMP}})

#endif
