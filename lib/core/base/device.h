/* The process's devices, and starting the driver. */
#ifndef HD_CORE_BASE_DEVICE_H
#define HD_CORE_BASE_DEVICE_H

#include "core/base/object.h"
#include "model/model.h"

#include <heddle/driver.h>

typedef struct hd_device {
    /* Fixed by hd_driver_start. */
    heddle_device_info info;
    const hd_model *model;
    uint64_t memory_bytes;
    uint32_t position;
    CUuuid uuid;
    bool pageable; /* it shares the host's page tables, so its kernels may use any host memory */

    uint64_t memory_used;
    hd_object primary_handle; /* lasts through resets */
    hd_context *primary;      /* null unless it is active */
    uint32_t primary_retains, primary_flags;
} hd_device;

/* cuInit's work: reads the settings and opens the back end. Call it without the lock. */
CUresult hd_driver_start(void);

/* Whether this thread may call the API: not before cuInit, after a fork, or in a callback. Needs
 * no lock. */
CUresult hd_driver_status(void);

/* Marks this thread as running a stream's callback, or no longer. */
void hd_driver_set_in_callback(bool inside);

uint32_t hd_device_count(void);

/* Null if there is no such device. */
hd_device *hd_device_at(CUdevice ordinal);

/* Accounts for device memory; false if the device has too little left. */
bool hd_device_charge(hd_device *device, uint64_t size);
void hd_device_refund(hd_device *device, uint64_t size);

CUresult hd_device_attribute(const hd_device *device, CUdevice_attribute attribute, int *value);

#endif
