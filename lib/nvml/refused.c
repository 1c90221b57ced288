/* The calls that calls.def refuses. None reads more than a device, so two types serve for all, and
 * their header must stay out. */
#include "nvml/refused.h"

#define PROVIDED(name)
#define LACKED(name)                                            \
    int nvml##name(void *device);                               \
    int nvml##name(void *device)                                \
    {                                                           \
        return hd_nvml_refuse_for_device("nvml" #name, device); \
    }
#define REFUSED(name)                        \
    int nvml##name(void);                    \
    int nvml##name(void)                     \
    {                                        \
        return hd_nvml_refuse("nvml" #name); \
    }
#include "nvml/calls.def"
