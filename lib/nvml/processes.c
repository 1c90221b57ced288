/* Who is using a device, and how much, from what each process publishes. */
#include "nvml/entry.h"

#include "core/base/usage.h"
#include "util/text.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>

#define NO_INSTANCE UINT_MAX

enum { COMPUTE_PROCESSES, GRAPHICS_PROCESSES, MPS_PROCESSES };

static void add_to_total(const hd_usage *usage, void *argument)
{
    hd_usage *total = argument;
    total->memory_bytes += usage->memory_bytes;
    for (size_t i = 0; i < HD_ACTIVITIES; i++)
        total->samples[i] |= usage->samples[i];
}

static hd_usage total_usage(nvmlDevice_t device)
{
    hd_usage total = {0};
    hd_usage_visit(hd_nvml_choice(device), add_to_total, &total);
    return total;
}

static unsigned percentage(const hd_usage *usage, hd_activity activity)
{
    return (unsigned)__builtin_popcount(usage->samples[activity]) * 100 / HD_USAGE_SAMPLES;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo(nvmlDevice_t device, nvmlMemory_t *memory)
{
    HD_NVML_ENTER(device, memory);
    /* Each process may fill the device, so together they can have more than it does. */
    uint64_t total = hd_nvml_choice(device)->memory_bytes, sum = total_usage(device).memory_bytes;
    uint64_t used = HD_MIN(sum, total);
    *memory = (nvmlMemory_t){.total = total, .free = total - used, .used = used};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetMemoryInfo_v2(nvmlDevice_t device, nvmlMemory_v2_t *memory)
{
    nvmlMemory_t plain;
    HD_NVML_ENTER(device, memory);
    HD_NVML_REQUIRE(memory->version == nvmlMemory_v2, ARGUMENT_VERSION_MISMATCH);
    HD_NVML_TRY(nvmlDeviceGetMemoryInfo(device, &plain));
    *memory = (nvmlMemory_v2_t){
        .version = nvmlMemory_v2, .total = plain.total, .free = plain.free, .used = plain.used};
    return NVML_SUCCESS;
}

nvmlReturn_t nvmlDeviceGetUtilizationRates(nvmlDevice_t device, nvmlUtilization_t *utilization)
{
    HD_NVML_ENTER(device, utilization);
    const hd_usage total = total_usage(device);
    *utilization = (nvmlUtilization_t){.gpu = percentage(&total, HD_ACTIVITY_KERNELS),
                                       .memory = percentage(&total, HD_ACTIVITY_MEMORY)};
    return NVML_SUCCESS;
}

/* The caller's array, in one of the forms that `write` knows. */
typedef struct listing {
    void (*write)(void *array, unsigned index, const hd_usage *usage);
    void *array;
    unsigned room, count;
} listing;

static void add_to_listing(const hd_usage *usage, void *argument)
{
    listing *list = argument;
    if (list->count < list->room)
        list->write(list->array, list->count, usage);
    list->count++;
}

static nvmlReturn_t list_processes(nvmlDevice_t device, unsigned int *count, listing list)
{
    HD_NVML_ENTER(device, count);
    list.room = list.array ? *count : 0;
    hd_usage_visit(hd_nvml_choice(device), add_to_listing, &list);
    *count = list.count;
    return list.count > list.room ? NVML_ERROR_INSUFFICIENT_SIZE : NVML_SUCCESS;
}

static nvmlReturn_t list_none(nvmlDevice_t device, unsigned int *count)
{
    HD_NVML_ENTER(device, count);
    *count = 0;
    return NVML_SUCCESS;
}

static void write_v1(void *array, unsigned index, const hd_usage *usage)
{
    ((nvmlProcessInfo_v1_t *)array)[index] =
        (nvmlProcessInfo_v1_t){(unsigned)usage->process, usage->memory_bytes};
}

static void write_v2(void *array, unsigned index, const hd_usage *usage)
{
    ((nvmlProcessInfo_v2_t *)array)[index] = (nvmlProcessInfo_v2_t){
        (unsigned)usage->process, usage->memory_bytes, NO_INSTANCE, NO_INSTANCE};
}

static void write_detail(void *array, unsigned index, const hd_usage *usage)
{
    ((nvmlProcessDetail_v1_t *)array)[index] = (nvmlProcessDetail_v1_t){
        (unsigned)usage->process, usage->memory_bytes, NO_INSTANCE, NO_INSTANCE, 0};
}

static void write_sample(void *array, unsigned index, const hd_usage *usage)
{
    ((nvmlProcessUtilizationSample_t *)array)[index] =
        (nvmlProcessUtilizationSample_t){.pid = (unsigned)usage->process,
                                         .timeStamp = hd_nvml_now(),
                                         .smUtil = percentage(usage, HD_ACTIVITY_KERNELS),
                                         .memUtil = percentage(usage, HD_ACTIVITY_MEMORY)};
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses(nvmlDevice_t device, unsigned int *count,
                                                  nvmlProcessInfo_v1_t *processes)
{
    return list_processes(device, count, (listing){.write = write_v1, .array = processes});
}

nvmlReturn_t nvmlDeviceGetComputeRunningProcesses_v3(nvmlDevice_t device, unsigned int *count,
                                                     nvmlProcessInfo_t *processes)
{
    return list_processes(device, count, (listing){.write = write_v2, .array = processes});
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses(nvmlDevice_t device, unsigned int *count,
                                                   nvmlProcessInfo_v1_t *processes)
{
    (void)processes;
    return list_none(device, count);
}

nvmlReturn_t nvmlDeviceGetGraphicsRunningProcesses_v3(nvmlDevice_t device, unsigned int *count,
                                                      nvmlProcessInfo_t *processes)
{
    (void)processes;
    return list_none(device, count);
}

HD_NVML_ALIAS(nvmlDeviceGetComputeRunningProcesses_v2, nvmlDeviceGetComputeRunningProcesses_v3);
HD_NVML_ALIAS(nvmlDeviceGetGraphicsRunningProcesses_v2, nvmlDeviceGetGraphicsRunningProcesses_v3);
HD_NVML_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses, nvmlDeviceGetGraphicsRunningProcesses);
HD_NVML_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses_v2, nvmlDeviceGetGraphicsRunningProcesses_v3);
HD_NVML_ALIAS(nvmlDeviceGetMPSComputeRunningProcesses_v3, nvmlDeviceGetGraphicsRunningProcesses_v3);

nvmlReturn_t nvmlDeviceGetRunningProcessDetailList(nvmlDevice_t device,
                                                   nvmlProcessDetailList_t *list)
{
    HD_NVML_ENTER(device,
                  list && list->version == nvmlProcessDetailList_v1 && list->mode <= MPS_PROCESSES);
    if (list->mode != COMPUTE_PROCESSES)
        return list_none(device, &list->numProcArrayEntries);
    return list_processes(device, &list->numProcArrayEntries,
                          (listing){.write = write_detail, .array = list->procArray});
}

/* Each process has one sample, which is taken now. */
nvmlReturn_t nvmlDeviceGetProcessUtilization(nvmlDevice_t device,
                                             nvmlProcessUtilizationSample_t *samples,
                                             unsigned int *count, unsigned long long since)
{
    if (since > hd_nvml_now())
        HD_NVML_TRY(list_none(device, count));
    else
        HD_NVML_TRY(
            list_processes(device, count, (listing){.write = write_sample, .array = samples}));
    return *count ? NVML_SUCCESS : NVML_ERROR_NOT_FOUND;
}

/* The first word of its command line, cut to fit. */
nvmlReturn_t nvmlSystemGetProcessName(unsigned int pid, char *name, unsigned int length)
{
    char path[32];
    hd_text words = {0};
    HD_NVML_TRY(hd_nvml_check_library());
    HD_NVML_REQUIRE(name && length, INVALID_ARGUMENT);
    snprintf(path, sizeof path, "/proc/%u/cmdline", pid);
    nvmlReturn_t result = hd_text_read_file(&words, path)     ? NVML_SUCCESS
                          : errno == EACCES || errno == EPERM ? NVML_ERROR_NO_PERMISSION
                          : errno == ENOENT || errno == ESRCH ? NVML_ERROR_NOT_FOUND
                                                              : NVML_ERROR_OPERATING_SYSTEM;
    snprintf(name, length, "%s", hd_text_string(&words));
    hd_text_free(&words);
    return result;
}
