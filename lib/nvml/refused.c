/* The calls that calls.def refuses. None reads more than a device, so two types serve for all, and
 * their names here are not those that the header declares. Monitors ask for much that a GPU may
 * lack, and would have their screens spoiled by warnings. */
#include "nvml/entry.h"

#include "util/log.h"

static nvmlReturn_t refuse(const char *name, nvmlReturn_t check)
{
    HD_NVML_TRY(check);
    hd_log_once(HD_LOG_INFO, "%s is not supported", name);
    return NVML_ERROR_NOT_SUPPORTED;
}

#define PROVIDED(name)
#define LACKED(name)                                                       \
    nvmlReturn_t refuse_##name(nvmlDevice_t device) __asm__("nvml" #name); \
    nvmlReturn_t refuse_##name(nvmlDevice_t device)                        \
    {                                                                      \
        return refuse("nvml" #name, hd_nvml_check_device(device));         \
    }
#define REFUSED(name)                                         \
    nvmlReturn_t refuse_##name(void) __asm__("nvml" #name);   \
    nvmlReturn_t refuse_##name(void)                          \
    {                                                         \
        return refuse("nvml" #name, hd_nvml_check_library()); \
    }
#include "nvml/calls.def"
