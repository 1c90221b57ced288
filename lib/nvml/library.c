/* Starting and stopping, versions, and finding devices. */
#include "nvml/entry.h"

#include "nvml/refused.h"
#include "util/log.h"
#include "util/settings.h"

#include <cuda.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

/* Programs compare this with the driver release that their CUDA version needs. */
#define DRIVER_VERSION "580.0.0"

static hd_device_list devices; /* fixed by the first nvmlInit */
static bool settings_are_valid;
static atomic_uint users;

const hd_device_list *hd_nvml_devices(void)
{
    return &devices;
}

nvmlReturn_t hd_nvml_check_library(void)
{
    return users ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

nvmlReturn_t hd_nvml_check_device(nvmlDevice_t device)
{
    HD_NVML_TRY(hd_nvml_check_library());
    for (uint32_t i = 0; i < devices.count; i++)
        if (hd_nvml_choice(device) == &devices.devices[i])
            return NVML_SUCCESS;
    return NVML_ERROR_INVALID_ARGUMENT;
}

/* Monitors ask for much that a GPU may lack, and warnings would spoil their screens. */
int hd_nvml_refuse(const char *name)
{
    HD_NVML_TRY(hd_nvml_check_library());
    hd_log_once(HD_LOG_INFO, "%s is not supported", name);
    return NVML_ERROR_NOT_SUPPORTED;
}

int hd_nvml_refuse_for_device(const char *name, void *device)
{
    HD_NVML_TRY(hd_nvml_check_device(device));
    return hd_nvml_refuse(name);
}

nvmlReturn_t hd_nvml_copy_text(char *buffer, unsigned int length, const char *text)
{
    HD_NVML_REQUIRE(buffer, INVALID_ARGUMENT);
    HD_NVML_REQUIRE(strlen(text) < length, INSUFFICIENT_SIZE);
    memcpy(buffer, text, strlen(text) + 1);
    return NVML_SUCCESS;
}

uint64_t hd_nvml_now(void)
{
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    return (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

static void read_settings(void)
{
    const hd_settings *settings = hd_settings_get();
    settings_are_valid = hd_device_list_parse(&devices, settings->devices, NULL, settings->threads);
}

nvmlReturn_t nvmlInit_v2(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_settings);
    if (!settings_are_valid) {
        hd_log(HD_LOG_ERROR, "%s", devices.error);
        return NVML_ERROR_DRIVER_NOT_LOADED;
    }
    users++;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlInitWithFlags(unsigned int flags)
{
    (void)flags; /* they concern attaching to hardware */
    return nvmlInit_v2();
}

nvmlReturn_t nvmlShutdown(void)
{
    unsigned count = users;
    while (count && !atomic_compare_exchange_weak(&users, &count, count - 1))
        continue;
    return count ? NVML_SUCCESS : NVML_ERROR_UNINITIALIZED;
}

const char *nvmlErrorString(nvmlReturn_t result)
{
    switch (result) {
    case NVML_SUCCESS: return "Success";
    case NVML_ERROR_UNINITIALIZED: return "Uninitialized";
    case NVML_ERROR_INVALID_ARGUMENT: return "Invalid Argument";
    case NVML_ERROR_NOT_SUPPORTED: return "Not Supported";
    case NVML_ERROR_NO_PERMISSION: return "Insufficient Permissions";
    case NVML_ERROR_NOT_FOUND: return "Not Found";
    case NVML_ERROR_INSUFFICIENT_SIZE: return "Insufficient Size";
    case NVML_ERROR_DRIVER_NOT_LOADED: return "Driver Not Loaded";
    case NVML_ERROR_FUNCTION_NOT_FOUND: return "Function Not Found";
    case NVML_ERROR_OPERATING_SYSTEM: return "Operating System Error";
    case NVML_ERROR_MEMORY: return "Insufficient Memory";
    case NVML_ERROR_ARGUMENT_VERSION_MISMATCH: return "Argument Version Mismatch";
    default: return "Unknown Error";
    }
}

nvmlReturn_t nvmlSystemGetDriverVersion(char *version, unsigned int length)
{
    HD_NVML_TRY(hd_nvml_check_library());
    return hd_nvml_copy_text(version, length, DRIVER_VERSION);
}

nvmlReturn_t nvmlSystemGetNVMLVersion(char *version, unsigned int length)
{
    return hd_nvml_copy_text(version, length, NVML_API_VERSION_STR "." DRIVER_VERSION);
}

nvmlReturn_t nvmlSystemGetCudaDriverVersion(int *version)
{
    HD_NVML_REQUIRE(version, INVALID_ARGUMENT);
    *version = CUDA_VERSION;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlUnitGetCount(unsigned int *count)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(count, INVALID_ARGUMENT);
    *count = 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCount_v2(unsigned int *count)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(count, INVALID_ARGUMENT);
    *count = devices.count;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByIndex_v2(unsigned int index, nvmlDevice_t *device)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(device && index < devices.count, INVALID_ARGUMENT);
    *device = (nvmlDevice_t)&devices.devices[index];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetHandleByUUID(const char *uuid, nvmlDevice_t *device)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(uuid && device, INVALID_ARGUMENT);
    for (uint32_t i = 0; i < devices.count; i++) {
        char text[NVML_DEVICE_UUID_BUFFER_SIZE];
        hd_uuid_text(devices.devices[i].uuid, text);
        if (!strcasecmp(text, uuid))
            return nvmlDeviceGetHandleByIndex_v2(i, device);
    }
    return NVML_ERROR_NOT_FOUND;
}

nvmlReturn_t nvmlDeviceGetHandleByUUIDV(const nvmlUUID_t *uuid, nvmlDevice_t *device)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(uuid, INVALID_ARGUMENT);
    HD_NVML_REQUIRE(uuid->version == nvmlUUID_v1, ARGUMENT_VERSION_MISMATCH);
    char text[NVML_DEVICE_UUID_ASCII_LEN + 1] = "";
    if (uuid->type == NVML_UUID_TYPE_BINARY)
        hd_uuid_text(uuid->value.str, text);
    else if (uuid->type == NVML_UUID_TYPE_ASCII)
        memcpy(text, uuid->value.str, sizeof uuid->value.str);
    else
        return NVML_ERROR_INVALID_ARGUMENT;
    return nvmlDeviceGetHandleByUUID(text, device);
}

nvmlReturn_t nvmlDeviceGetHandleByPciBusId_v2(const char *busId, nvmlDevice_t *device)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(busId && device, INVALID_ARGUMENT);
    unsigned domain, bus, slot;
    if (sscanf(busId, "%8x:%2x:%2x", &domain, &bus, &slot) != 3) {
        domain = 0;
        HD_NVML_REQUIRE(sscanf(busId, "%2x:%2x", &bus, &slot) == 2, INVALID_ARGUMENT);
    }
    HD_NVML_REQUIRE(!domain && !slot && bus >= 1 && bus <= devices.count, NOT_FOUND);
    return nvmlDeviceGetHandleByIndex_v2(bus - 1, device);
}

HD_NVML_ALIAS(nvmlInit, nvmlInit_v2);
HD_NVML_ALIAS(nvmlSystemGetCudaDriverVersion_v2, nvmlSystemGetCudaDriverVersion);
HD_NVML_ALIAS(nvmlGetExcludedDeviceCount, nvmlUnitGetCount);
HD_NVML_ALIAS(nvmlDeviceGetCount, nvmlDeviceGetCount_v2);
HD_NVML_ALIAS(nvmlDeviceGetHandleByIndex, nvmlDeviceGetHandleByIndex_v2);
HD_NVML_ALIAS(nvmlDeviceGetHandleByPciBusId, nvmlDeviceGetHandleByPciBusId_v2);
