/* How a texture is to be sampled, as it was asked for: by the host, or by a reference's
 * initializer in PTX. */
#ifndef HD_IR_HELPERS_SAMPLER_H
#define HD_IR_HELPERS_SAMPLER_H

#include "util/base.h"

#include <cuda.h>

/* PTX's clamp_ogl, which CUaddress_mode lacks. A coordinate stops at the image's edge, where a
 * filter sees half of the last texel and half of the border. */
enum { HD_ADDRESS_MODE_OPENGL_CLAMP = CU_TR_ADDRESS_MODE_BORDER + 1 };

typedef struct hd_sampler {
    uint8_t address_modes[3]; /* CUaddress_mode, or the one above */
    bool filtered, normalized, forces_unnormalized;
} hd_sampler;

#define HD_DEFAULT_SAMPLER                                                              \
    ((hd_sampler){.address_modes = {CU_TR_ADDRESS_MODE_CLAMP, CU_TR_ADDRESS_MODE_CLAMP, \
                                    CU_TR_ADDRESS_MODE_CLAMP}})

#endif
