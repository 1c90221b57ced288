/* What NVML's calls share. NVML reads the same list of devices as the driver, but never starts it.
 */
#ifndef HD_NVML_ENTRY_H
#define HD_NVML_ENTRY_H

#include "model/model.h"

/* The library has the older forms too. */
#define NVML_NO_UNVERSIONED_FUNC_DEFS
#include <nvml.h>

/* Filled by the first nvmlInit. A handle is the address of one of its entries. */
const hd_device_list *hd_nvml_devices(void);

static inline const hd_device_choice *hd_nvml_choice(nvmlDevice_t device)
{
    return (const hd_device_choice *)device;
}

/* Whether a call may go ahead, and one that takes `device`. */
nvmlReturn_t hd_nvml_check_library(void);
nvmlReturn_t hd_nvml_check_device(nvmlDevice_t device);

#define HD_NVML_TRY(call)                   \
    do {                                    \
        nvmlReturn_t tried_result = (call); \
        if (tried_result != NVML_SUCCESS)   \
            return tried_result;            \
    } while (0)

#define HD_NVML_REQUIRE(condition, error) \
    do {                                  \
        if (!(condition))                 \
            return NVML_ERROR_##error;    \
    } while (0)

/* Begins a call that takes `device`, and has these other conditions on its arguments. */
#define HD_NVML_ENTER(device, valid)               \
    do {                                           \
        HD_NVML_TRY(hd_nvml_check_device(device)); \
        HD_NVML_REQUIRE(valid, INVALID_ARGUMENT);  \
    } while (0)

/* Defines a call that does just what another in the same file does. */
#define HD_NVML_ALIAS(name, original) __typeof__(name) name __attribute__((alias(#original)))

nvmlReturn_t hd_nvml_copy_text(char *buffer, unsigned int length, const char *text);

/* The time that stamps samples: microseconds since 1970. */
uint64_t hd_nvml_now(void);

#endif
