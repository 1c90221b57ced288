/* For refused.c, which cannot include nvml.h. Each returns an nvmlReturn_t. */
#ifndef HD_NVML_REFUSED_H
#define HD_NVML_REFUSED_H

int hd_nvml_refuse(const char *name);
int hd_nvml_refuse_for_device(const char *name, void *device);

#endif
