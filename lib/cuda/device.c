/* Devices, their attributes and their peers. */
#include "cuda/entry.h"

#include <stdio.h>

static int attribute_of(const hd_device *device, CUdevice_attribute attribute)
{
    int value = 0;
    hd_device_attribute(device, attribute, &value);
    return value;
}

CUresult cuDeviceGetCount(int *count)
{
    HD_ENTER();
    HD_REQUIRE(count);
    *count = (int)hd_device_count();
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal)
{
    HD_ENTER_DEVICE(found, ordinal);
    HD_REQUIRE(device);
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int length, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(name && length > 0);
    hd_device_name(found->model, name, (size_t)length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid(CUuuid *uuid, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(uuid);
    *uuid = found->uuid;
    return CUDA_SUCCESS;
}

CUresult cuDeviceTotalMem(size_t *size, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(size);
    *size = found->memory_bytes;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(value);
    return hd_device_attribute(found, attribute, value);
}

CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(major && minor);
    *major = attribute_of(found, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
    *minor = attribute_of(found, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetProperties(CUdevprop *properties, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(properties);
    const hd_model *model = found->model;
    *properties =
        (CUdevprop){.maxThreadsPerBlock = (int)model->max_threads,
                    .sharedMemPerBlock = (int)model->shared_per_block,
                    .totalConstantMemory = HD_MAX_CONSTANT_BYTES,
                    .SIMDWidth = HD_WARP_SIZE,
                    .memPitch = attribute_of(found, CU_DEVICE_ATTRIBUTE_MAX_PITCH),
                    .regsPerBlock = (int)model->registers_per_sm,
                    .clockRate = attribute_of(found, CU_DEVICE_ATTRIBUTE_CLOCK_RATE),
                    .textureAlign = attribute_of(found, CU_DEVICE_ATTRIBUTE_TEXTURE_ALIGNMENT)};
    for (int axis = 0; axis < 3; axis++) {
        properties->maxThreadsDim[axis] = (int)model->max_block[axis];
        properties->maxGridSize[axis] = (int)model->max_grid[axis];
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetExecAffinitySupport(int *value, CUexecAffinityType type, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(value && type == CU_EXEC_AFFINITY_TYPE_SM_COUNT);
    *value = 0;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *pci_bus_id, int length, CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE(pci_bus_id && length > 0);
    snprintf(pci_bus_id, (size_t)length, "0000:%02X:00.0",
             attribute_of(found, CU_DEVICE_ATTRIBUTE_PCI_BUS_ID));
    return CUDA_SUCCESS;
}

/* The forms are domain:bus:device.function, domain:bus:device and bus:device.function. */
static bool parse_bus_id(const char *text, unsigned long *bus, bool *rest_is_zero)
{
    unsigned long fields[4] = {0};
    size_t colons = 0, count = 0;
    for (char *end;; text = end + 1) {
        fields[count++] = strtoul(text, &end, 16);
        if (end == text || (*end && (count == HD_COUNT(fields) || (*end != ':' && *end != '.'))))
            return false;
        if (!*end)
            break;
        colons += *end == ':';
    }
    if (count < 3 || colons < 1 || colons > 2)
        return false;
    *bus = fields[colons - 1];
    fields[colons - 1] = 0;
    *rest_is_zero = !(fields[0] | fields[1] | fields[2] | fields[3]);
    return true;
}

CUresult cuDeviceGetByPCIBusId(CUdevice *device, const char *pci_bus_id)
{
    HD_ENTER();
    unsigned long bus;
    bool possible;
    HD_REQUIRE(device && pci_bus_id && parse_bus_id(pci_bus_id, &bus, &possible));
    for (CUdevice i = 0; possible && hd_device_at(i); i++) {
        if ((unsigned long)attribute_of(hd_device_at(i), CU_DEVICE_ATTRIBUTE_PCI_BUS_ID) == bus) {
            *device = i;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_DEVICE;
}

CUresult cuDeviceCanAccessPeer(int *can_access_peer, CUdevice device, CUdevice peer)
{
    HD_ENTER_DEVICE(found, device);
    HD_REQUIRE_OR(hd_device_at(peer), CUDA_ERROR_INVALID_DEVICE);
    HD_REQUIRE(can_access_peer);
    *can_access_peer = device != peer;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetP2PAttribute(int *value, CUdevice_P2PAttribute attribute, CUdevice from,
                                 CUdevice to)
{
    HD_ENTER_DEVICE(found, from);
    HD_REQUIRE_OR(hd_device_at(to) && from != to, CUDA_ERROR_INVALID_DEVICE);
    HD_REQUIRE(value);
    switch (attribute) {
    case CU_DEVICE_P2P_ATTRIBUTE_ACCESS_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_NATIVE_ATOMIC_SUPPORTED:
    case CU_DEVICE_P2P_ATTRIBUTE_CUDA_ARRAY_ACCESS_SUPPORTED: *value = 1; return CUDA_SUCCESS;
    case CU_DEVICE_P2P_ATTRIBUTE_PERFORMANCE_RANK:
    case CU_DEVICE_P2P_ATTRIBUTE_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED:
        *value = 0;
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_INVALID_VALUE;
}

/* A kernel's atomics are the host's own, so each that the models have works on any memory. */
static CUresult describe_atomics(unsigned int *capabilities, const CUatomicOperation *operations,
                                 unsigned int count)
{
    const unsigned int narrow = CU_ATOMIC_CAPABILITY_UNSIGNED | CU_ATOMIC_CAPABILITY_SCALAR_32;
    const unsigned int any = narrow | CU_ATOMIC_CAPABILITY_SIGNED | CU_ATOMIC_CAPABILITY_SCALAR_64;
    HD_REQUIRE(capabilities && operations && count);
    for (unsigned int i = 0; i < count; i++)
        HD_REQUIRE((unsigned int)operations[i] < CU_ATOMIC_OPERATION_MAX);
    for (unsigned int i = 0; i < count; i++) {
        switch (operations[i]) {
        case CU_ATOMIC_OPERATION_FLOAT_MIN:
        case CU_ATOMIC_OPERATION_FLOAT_MAX: capabilities[i] = 0; break;
        case CU_ATOMIC_OPERATION_EXCHANGE:
        case CU_ATOMIC_OPERATION_CAS: capabilities[i] = any; break;
        case CU_ATOMIC_OPERATION_INTEGER_INCREMENT:
        case CU_ATOMIC_OPERATION_INTEGER_DECREMENT:
            capabilities[i] = narrow | CU_ATOMIC_CAPABILITY_REDUCTION;
            break;
        default: capabilities[i] = any | CU_ATOMIC_CAPABILITY_REDUCTION; break;
        }
    }
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetHostAtomicCapabilities(unsigned int *capabilities,
                                           const CUatomicOperation *operations, unsigned int count,
                                           CUdevice device)
{
    HD_ENTER_DEVICE(found, device);
    return describe_atomics(capabilities, operations, count);
}

CUresult cuDeviceGetP2PAtomicCapabilities(unsigned int *capabilities,
                                          const CUatomicOperation *operations, unsigned int count,
                                          CUdevice from, CUdevice to)
{
    HD_ENTER_DEVICE(found, from);
    HD_REQUIRE_OR(hd_device_at(to) && from != to, CUDA_ERROR_INVALID_DEVICE);
    return describe_atomics(capabilities, operations, count);
}
