/* Where devices are. Each has a bus of its own on one host bridge, reaches all the others, runs on
 * all of the process's cores, and is in no fabric. */
#include "nvml/entry.h"

#include "util/system.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { DISPLAY_CLASS = 3, COMPUTE_ONLY_SUBCLASS = 2 };

nvmlReturn_t nvmlDeviceGetPciInfo_v3(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    HD_NVML_ENTER(device, pci);
    uint8_t bus = (uint8_t)(hd_nvml_choice(device)->position + 1);
    *pci = (nvmlPciInfo_t){.bus = bus};
    snprintf(pci->busIdLegacy, sizeof pci->busIdLegacy, NVML_DEVICE_PCI_BUS_ID_LEGACY_FMT, 0, bus,
             0);
    snprintf(pci->busId, sizeof pci->busId, NVML_DEVICE_PCI_BUS_ID_FMT, 0, bus, 0);
    return NVML_SUCCESS;
}

/* The callers of the older forms have a shorter structure. */
nvmlReturn_t nvmlDeviceGetPciInfo_v2(nvmlDevice_t device, nvmlPciInfo_t *pci)
{
    nvmlPciInfo_t whole;
    HD_NVML_ENTER(device, pci);
    HD_NVML_TRY(nvmlDeviceGetPciInfo_v3(device, &whole));
    memcpy(pci, &whole, offsetof(nvmlPciInfo_t, busId));
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceGetPciInfo, nvmlDeviceGetPciInfo_v2);

nvmlReturn_t nvmlDeviceGetPciInfoExt(nvmlDevice_t device, nvmlPciInfoExt_t *pci)
{
    nvmlPciInfo_t plain;
    HD_NVML_ENTER(device, pci);
    HD_NVML_REQUIRE(pci->version == nvmlPciInfoExt_v1, ARGUMENT_VERSION_MISMATCH);
    HD_NVML_TRY(nvmlDeviceGetPciInfo_v3(device, &plain));
    *pci = (nvmlPciInfoExt_t){.version = nvmlPciInfoExt_v1,
                              .bus = plain.bus,
                              .baseClass = DISPLAY_CLASS,
                              .subClass = COMPUTE_ONLY_SUBCLASS};
    memcpy(pci->busId, plain.busId, sizeof pci->busId);
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceOnSameBoard(nvmlDevice_t device, nvmlDevice_t other, int *answer)
{
    HD_NVML_ENTER(device, !hd_nvml_check_device(other) && answer);
    *answer = device == other;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTopologyCommonAncestor(nvmlDevice_t device, nvmlDevice_t other,
                                                 nvmlGpuTopologyLevel_t *level)
{
    HD_NVML_ENTER(device, !hd_nvml_check_device(other) && level);
    *level = device == other ? NVML_TOPOLOGY_INTERNAL : NVML_TOPOLOGY_HOSTBRIDGE;
    return NVML_SUCCESS;
}

/* Unlike NVML's other lists, these succeed when asked only for their length. */
static nvmlReturn_t list_devices(nvmlDevice_t except, unsigned int *count, nvmlDevice_t *devices)
{
    const hd_device_list *all = hd_nvml_devices();
    unsigned room = *count;
    HD_NVML_REQUIRE(devices || !room, INVALID_ARGUMENT);
    *count = all->count - (except != NULL);
    HD_NVML_REQUIRE(!room || room >= *count, INSUFFICIENT_SIZE);
    for (uint32_t i = 0; room && i < all->count; i++)
        if (&all->devices[i] != hd_nvml_choice(except))
            *devices++ = (nvmlDevice_t)&all->devices[i];
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetTopologyNearestGpus(nvmlDevice_t device, nvmlGpuTopologyLevel_t level,
                                              unsigned int *count, nvmlDevice_t *devices)
{
    HD_NVML_ENTER(device, count && (unsigned)level <= NVML_TOPOLOGY_SYSTEM);
    if (level >= NVML_TOPOLOGY_HOSTBRIDGE)
        return list_devices(device, count, devices);
    *count = 0;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlSystemGetTopologyGpuSet(unsigned int cpu, unsigned int *count,
                                         nvmlDevice_t *devices)
{
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(count && cpu < sysconf(_SC_NPROCESSORS_CONF), INVALID_ARGUMENT);
    return list_devices(NULL, count, devices);
}

nvmlReturn_t nvmlDeviceGetP2PStatus(nvmlDevice_t device, nvmlDevice_t other,
                                    nvmlGpuP2PCapsIndex_t ability, nvmlGpuP2PStatus_t *status)
{
    HD_NVML_ENTER(device, !hd_nvml_check_device(other) && status &&
                              (unsigned)ability < NVML_P2P_CAPS_INDEX_UNKNOWN);
    *status =
        ability == NVML_P2P_CAPS_INDEX_NVLINK ? NVML_P2P_STATUS_NOT_SUPPORTED : NVML_P2P_STATUS_OK;
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCpuAffinity(nvmlDevice_t device, unsigned int words, unsigned long *set)
{
    cpu_set_t cores[8];
    HD_NVML_ENTER(device, words && set);
    HD_NVML_REQUIRE(sched_getaffinity(getpid(), sizeof cores, cores) == 0, OPERATING_SYSTEM);
    memset(set, 0, words * sizeof *set);
    memcpy(set, cores, HD_MIN(words * sizeof *set, sizeof cores));
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetCpuAffinityWithinScope(nvmlDevice_t device, unsigned int words,
                                                 unsigned long *set, nvmlAffinityScope_t scope)
{
    HD_NVML_ENTER(device, scope <= NVML_AFFINITY_SCOPE_SOCKET);
    return nvmlDeviceGetCpuAffinity(device, words, set);
}

nvmlReturn_t nvmlDeviceSetCpuAffinity(nvmlDevice_t device)
{
    HD_NVML_TRY(hd_nvml_check_device(device));
    hd_adopt_process_affinity();
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceClearCpuAffinity, nvmlDeviceSetCpuAffinity);

/* As on a PCIe card, these succeed and the state says that there is none. PyTorch insists on it. */
nvmlReturn_t nvmlDeviceGetGpuFabricInfo(nvmlDevice_t device, nvmlGpuFabricInfo_t *fabric)
{
    HD_NVML_ENTER(device, fabric);
    *fabric = (nvmlGpuFabricInfo_t){.state = NVML_GPU_FABRIC_STATE_NOT_SUPPORTED};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetGpuFabricInfoV(nvmlDevice_t device, nvmlGpuFabricInfoV_t *fabric)
{
    const nvmlGpuFabricInfo_v3_t none = {.state = NVML_GPU_FABRIC_STATE_NOT_SUPPORTED};
    unsigned version;
    HD_NVML_ENTER(device, fabric);
    memcpy(&version, fabric, sizeof version);
    HD_NVML_REQUIRE(version == nvmlGpuFabricInfo_v2 || version == nvmlGpuFabricInfo_v3,
                    ARGUMENT_VERSION_MISMATCH);
    memcpy(fabric, &none,
           version == nvmlGpuFabricInfo_v2 ? sizeof(nvmlGpuFabricInfo_v2_t) : sizeof none);
    memcpy(fabric, &version, sizeof version);
    return NVML_SUCCESS;
}
