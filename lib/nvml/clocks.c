/* A device has one nominal speed, which is thus also its least, its greatest and its default. */
#include "nvml/entry.h"

nvmlReturn_t nvmlDeviceGetClockInfo(nvmlDevice_t device, nvmlClockType_t type,
                                    unsigned int *megahertz)
{
    HD_NVML_ENTER(device, megahertz && (unsigned)type < NVML_CLOCK_COUNT);
    HD_NVML_REQUIRE(type != NVML_CLOCK_VIDEO, NOT_SUPPORTED);
    *megahertz = type == NVML_CLOCK_MEM ? HD_MEMORY_CLOCK_MHZ : HD_CLOCK_MHZ;
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceGetMaxClockInfo, nvmlDeviceGetClockInfo);
HD_NVML_ALIAS(nvmlDeviceGetApplicationsClock, nvmlDeviceGetClockInfo);
HD_NVML_ALIAS(nvmlDeviceGetDefaultApplicationsClock, nvmlDeviceGetClockInfo);
HD_NVML_ALIAS(nvmlDeviceGetMaxCustomerBoostClock, nvmlDeviceGetClockInfo);

nvmlReturn_t nvmlDeviceGetClock(nvmlDevice_t device, nvmlClockType_t type, nvmlClockId_t id,
                                unsigned int *megahertz)
{
    HD_NVML_ENTER(device, (unsigned)id < NVML_CLOCK_ID_COUNT);
    return nvmlDeviceGetClockInfo(device, type, megahertz);
}

static nvmlReturn_t list_only_clock(nvmlDevice_t device, nvmlClockType_t type, unsigned int *count,
                                    unsigned int *megahertz)
{
    HD_NVML_ENTER(device, count);
    unsigned room = *count;
    *count = 1;
    return room ? nvmlDeviceGetClockInfo(device, type, megahertz) : NVML_ERROR_INSUFFICIENT_SIZE;
}

nvmlReturn_t nvmlDeviceGetSupportedMemoryClocks(nvmlDevice_t device, unsigned int *count,
                                                unsigned int *megahertz)
{
    return list_only_clock(device, NVML_CLOCK_MEM, count, megahertz);
}

nvmlReturn_t nvmlDeviceGetSupportedGraphicsClocks(nvmlDevice_t device, unsigned int memoryMegahertz,
                                                  unsigned int *count, unsigned int *megahertz)
{
    HD_NVML_TRY(hd_nvml_check_device(device));
    HD_NVML_REQUIRE(memoryMegahertz == HD_MEMORY_CLOCK_MHZ, NOT_FOUND);
    return list_only_clock(device, NVML_CLOCK_GRAPHICS, count, megahertz);
}

nvmlReturn_t nvmlDeviceGetPerformanceState(nvmlDevice_t device, nvmlPstates_t *state)
{
    HD_NVML_ENTER(device, state);
    *state = NVML_PSTATE_0;
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceGetPowerState, nvmlDeviceGetPerformanceState);

nvmlReturn_t nvmlDeviceGetCurrentClocksEventReasons(nvmlDevice_t device,
                                                    unsigned long long *reasons)
{
    HD_NVML_ENTER(device, reasons);
    *reasons = nvmlClocksEventReasonNone;
    return NVML_SUCCESS;
}

HD_NVML_ALIAS(nvmlDeviceGetCurrentClocksThrottleReasons, nvmlDeviceGetCurrentClocksEventReasons);
HD_NVML_ALIAS(nvmlDeviceGetSupportedClocksEventReasons, nvmlDeviceGetCurrentClocksEventReasons);
HD_NVML_ALIAS(nvmlDeviceGetSupportedClocksThrottleReasons, nvmlDeviceGetCurrentClocksEventReasons);
