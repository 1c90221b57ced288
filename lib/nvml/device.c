/* What a device is, and its modes. */
#include "nvml/entry.h"

nvmlReturn_t nvmlDeviceGetIndex(nvmlDevice_t device, unsigned int *index)
{
    HD_NVML_ENTER(device, index);
    *index = hd_nvml_choice(device)->position;
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceGetMinorNumber, nvmlDeviceGetIndex);
HD_NVML_ALIAS(nvmlDeviceGetBoardId, nvmlDeviceGetIndex);

nvmlReturn_t nvmlDeviceGetName(nvmlDevice_t device, char *name, unsigned int length)
{
    HD_NVML_ENTER(device, name);
    char text[NVML_DEVICE_NAME_BUFFER_SIZE];
    hd_device_name(hd_nvml_choice(device)->model, text, sizeof text);
    return hd_nvml_copy_text(name, length, text);
}

nvmlReturn_t nvmlDeviceGetUUID(nvmlDevice_t device, char *uuid, unsigned int length)
{
    HD_NVML_ENTER(device, uuid);
    char text[NVML_DEVICE_UUID_BUFFER_SIZE];
    hd_uuid_text(hd_nvml_choice(device)->uuid, text);
    return hd_nvml_copy_text(uuid, length, text);
}

nvmlReturn_t nvmlDeviceGetBrand(nvmlDevice_t device, nvmlBrandType_t *brand)
{
    HD_NVML_ENTER(device, brand);
    *brand = NVML_BRAND_UNKNOWN;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetArchitecture(nvmlDevice_t device, nvmlDeviceArchitecture_t *architecture)
{
    HD_NVML_ENTER(device, architecture);
    uint32_t capability = hd_nvml_choice(device)->model->architecture;
    *architecture = capability < 80    ? NVML_DEVICE_ARCH_TURING
                    : capability < 89  ? NVML_DEVICE_ARCH_AMPERE
                    : capability < 90  ? NVML_DEVICE_ARCH_ADA
                    : capability < 100 ? NVML_DEVICE_ARCH_HOPPER
                                       : NVML_DEVICE_ARCH_BLACKWELL;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCudaComputeCapability(nvmlDevice_t device, int *major, int *minor)
{
    HD_NVML_ENTER(device, major && minor);
    *major = (int)hd_nvml_choice(device)->model->architecture / 10;
    *minor = (int)hd_nvml_choice(device)->model->architecture % 10;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetComputeMode(nvmlDevice_t device, nvmlComputeMode_t *mode)
{
    HD_NVML_ENTER(device, mode);
    *mode = NVML_COMPUTEMODE_DEFAULT;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryBusWidth(nvmlDevice_t device, unsigned int *bits)
{
    HD_NVML_ENTER(device, bits);
    *bits = HD_MEMORY_BUS_BITS;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetAddressingMode(nvmlDevice_t device, nvmlDeviceAddressingMode_t *mode)
{
    HD_NVML_ENTER(device, mode);
    HD_NVML_REQUIRE(mode->version == nvmlDeviceAddressingMode_v1, ARGUMENT_VERSION_MISMATCH);
    mode->value = hd_nvml_choice(device)->pageable ? NVML_DEVICE_ADDRESSING_MODE_ATS
                                                   : NVML_DEVICE_ADDRESSING_MODE_NONE;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetVirtualizationMode(nvmlDevice_t device, nvmlGpuVirtualizationMode_t *mode)
{
    HD_NVML_ENTER(device, mode);
    *mode = NVML_GPU_VIRTUALIZATION_MODE_NONE; /* no hypervisor shares it out */
    return NVML_SUCCESS;
}

/* Questions to which the answer is "off", "no" or "none". */
#define ANSWER_ZERO(name, pointer)                         \
    nvmlReturn_t name(nvmlDevice_t device, pointer answer) \
    {                                                      \
        HD_NVML_ENTER(device, answer);                     \
        *answer = 0;                                       \
        return NVML_SUCCESS;                               \
    }

ANSWER_ZERO(nvmlDeviceGetDisplayMode, nvmlEnableState_t *)
ANSWER_ZERO(nvmlDeviceGetDisplayActive, nvmlEnableState_t *)
ANSWER_ZERO(nvmlDeviceGetAccountingMode, nvmlEnableState_t *)
ANSWER_ZERO(nvmlDeviceGetMultiGpuBoard, unsigned int *)
ANSWER_ZERO(nvmlDeviceGetNumFans, unsigned int *)
ANSWER_ZERO(nvmlDeviceIsMigDeviceHandle, unsigned int *)
ANSWER_ZERO(nvmlDeviceGetMaxMigDeviceCount, unsigned int *)
ANSWER_ZERO(nvmlDeviceGetSupportedEventTypes, unsigned long long *)

nvmlReturn_t nvmlDeviceGetFieldValues(nvmlDevice_t device, int count, nvmlFieldValue_t *fields)
{
    HD_NVML_ENTER(device, fields && count >= 0);
    for (nvmlFieldValue_t *field = fields; field < fields + count; field++) {
        bool counts_links = field->fieldId == NVML_FI_DEV_NVLINK_LINK_COUNT ||
                            field->fieldId == NVML_FI_DEV_NVSWITCH_CONNECTED_LINK_COUNT ||
                            field->fieldId == NVML_FI_DEV_C2C_LINK_COUNT;
        field->timestamp = (long long)hd_nvml_now();
        field->latencyUsec = 0;
        field->valueType = NVML_VALUE_TYPE_UNSIGNED_INT;
        field->value.ullVal = 0;
        field->nvmlReturn = counts_links ? NVML_SUCCESS : NVML_ERROR_NOT_SUPPORTED;
    }
    return NVML_SUCCESS;
}
