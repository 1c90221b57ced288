/* A device's properties, gathered from its attributes. */
#include "cudart/state.h"

#include <string.h>

/* Once `*status` is an error, this asks nothing more. */
static int attribute_of(int device, enum cudaDeviceAttr attribute, CUresult *status)
{
    int value = 0;
    if (*status == CUDA_SUCCESS)
        *status = cuDeviceGetAttribute(&value, (CUdevice_attribute)attribute, device);
    return value;
}

cudaError_t cudaGetDeviceProperties(struct cudaDeviceProp *properties, int device)
{
    struct cudaDeviceProp found;
    memset(&found, 0, sizeof found);
    HD_RT_TRY(HD_RT_FORWARD_GLOBAL(cuDeviceGetName(found.name, sizeof found.name, device)));
    HD_RT_REQUIRE(properties);
    HD_RT_TRY(cuDeviceGetUuid(&found.uuid, device));
    CUresult status = cuDeviceTotalMem(&found.totalGlobalMem, device);

#define HD_PROPERTY(type, field, attribute) \
    found.field = (type)attribute_of(device, attribute, &status);
#define HD_PROPERTIES(field, count, ...) \
    for (int i = 0; i < (count); i++)    \
        found.field[i] = attribute_of(device, (enum cudaDeviceAttr[]){__VA_ARGS__}[i], &status);
#include "cudart/properties.def"

    found.deviceNumaConfig = attribute_of(device, cudaDevAttrNumaConfig, &status);
    found.deviceNumaId = attribute_of(device, cudaDevAttrNumaId, &status);
    found.mpsEnabled = attribute_of(device, cudaDevAttrMpsEnabled, &status);
    found.hostNumaId = attribute_of(device, cudaDevAttrHostNumaId, &status);
    found.gpuPciDeviceID = (unsigned int)attribute_of(device, cudaDevAttrGpuPciDeviceId, &status);
    found.gpuPciSubsystemID =
        (unsigned int)attribute_of(device, cudaDevAttrGpuPciSubsystemId, &status);
    found.hostNumaMultinodeIpcSupported =
        attribute_of(device, cudaDevAttrHostNumaMultinodeIpcSupported, &status);
    HD_RT_TRY(status);
    *properties = found;
    return cudaSuccess;
}

/* How many of the wishes a device meets; a field left at zero is no wish. */
static int wishes_met(const struct cudaDeviceProp *has, const struct cudaDeviceProp *wanted)
{
    bool same_capability = has->major == wanted->major && has->minor == wanted->minor;
    bool later_capability =
        has->major > wanted->major || (has->major == wanted->major && has->minor > wanted->minor);
    return (wanted->name[0] && !strncmp(has->name, wanted->name, sizeof has->name)) +
           (wanted->major > 0 ? 2 * same_capability + later_capability : 0) +
           (has->totalGlobalMem >= wanted->totalGlobalMem) +
           (has->multiProcessorCount >= wanted->multiProcessorCount) +
           (has->maxThreadsPerBlock >= wanted->maxThreadsPerBlock) +
           (has->sharedMemPerBlock >= wanted->sharedMemPerBlock) +
           (has->sharedMemPerBlockOptin >= wanted->sharedMemPerBlockOptin);
}

cudaError_t cudaChooseDevice(int *device, const struct cudaDeviceProp *wanted)
{
    int count, best = -1;
    HD_RT_TRY(cudaGetDeviceCount(&count));
    HD_RT_REQUIRE(device && wanted);
    for (int candidate = 0; candidate < count; candidate++) {
        struct cudaDeviceProp properties;
        HD_RT_TRY(cudaGetDeviceProperties(&properties, candidate));
        int score = wishes_met(&properties, wanted);
        if (score > best) {
            best = score;
            *device = candidate;
        }
    }
    return cudaSuccess;
}
