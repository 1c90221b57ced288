/* Asks NVML about the chosen devices, and keeps the answers as text. */
#include "tools/nvidia-smi/smi.h"

#include "util/alloc.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <wchar.h>
#include <wctype.h>

#define SEPARATORS ", \t\r\n"
#define SET(fact, ...) snprintf(device->facts[HD_SMI_##fact], HD_SMI_VALUE_BYTES, __VA_ARGS__)

void hd_smi_require(nvmlReturn_t result)
{
    if (result != NVML_SUCCESS)
        errx(HD_SMI_NO_DRIVER, "NVML failed: %s", nvmlErrorString(result));
}

bool hd_smi_next_word(const char **list, char word[HD_SMI_VALUE_BYTES])
{
    *list += strspn(*list, SEPARATORS);
    size_t length = strcspn(*list, SEPARATORS);
    snprintf(word, HD_SMI_VALUE_BYTES, "%.*s", (int)length, *list);
    *list += length;
    return length > 0;
}

static nvmlDevice_t find_device(const char *id)
{
    nvmlDevice_t device;
    bool is_index = strlen(id) < 4 && !id[strspn(id, "0123456789")];
    if (is_index
            ? nvmlDeviceGetHandleByIndex((unsigned)strtoul(id, NULL, 10), &device)
            : nvmlDeviceGetHandleByUUID(id, &device) && nvmlDeviceGetHandleByPciBusId(id, &device))
        errx(HD_SMI_NOT_FOUND, "there is no device '%s'", id);
    return device;
}

void hd_smi_choose(hd_smi_devices *devices, const char *ids)
{
    unsigned count;
    hd_smi_require(nvmlDeviceGetCount(&count));
    for (unsigned i = 0; !ids && i < count; i++)
        hd_smi_require(nvmlDeviceGetHandleByIndex(i, &devices->at[devices->count++].handle));
    for (char id[HD_SMI_VALUE_BYTES]; ids && hd_smi_next_word(&ids, id);) {
        if (devices->count == HD_SMI_MAX_DEVICES)
            errx(HD_SMI_BAD_ARGUMENT, "-i takes at most %d devices", HD_SMI_MAX_DEVICES);
        devices->at[devices->count++].handle = find_device(id);
    }
    if (!devices->count)
        errx(HD_SMI_BAD_ARGUMENT, "-i needs an index, a UUID or a PCI bus id");
}

static void learn_system(hd_smi_device *device)
{
    unsigned count;
    int cuda;
    struct timespec now;
    char seconds[32];
    hd_smi_require(nvmlSystemGetDriverVersion(device->facts[HD_SMI_DRIVER], HD_SMI_VALUE_BYTES));
    hd_smi_require(nvmlSystemGetCudaDriverVersion(&cuda));
    SET(CUDA, "%d.%d", NVML_CUDA_DRIVER_VERSION_MAJOR(cuda), NVML_CUDA_DRIVER_VERSION_MINOR(cuda));
    hd_smi_require(nvmlDeviceGetCount(&count));
    SET(COUNT, "%u", count);
    timespec_get(&now, TIME_UTC);
    strftime(seconds, sizeof seconds, "%Y/%m/%d %H:%M:%S", localtime(&now.tv_sec));
    SET(TIME, "%s.%03ld", seconds, now.tv_nsec / 1000000);
}

static const char *architecture_name(nvmlDeviceArchitecture_t architecture)
{
    switch (architecture) {
    case NVML_DEVICE_ARCH_TURING: return "Turing";
    case NVML_DEVICE_ARCH_AMPERE: return "Ampere";
    case NVML_DEVICE_ARCH_ADA: return "Ada Lovelace";
    case NVML_DEVICE_ARCH_HOPPER: return "Hopper";
    case NVML_DEVICE_ARCH_BLACKWELL: return "Blackwell";
    default: return "Unknown";
    }
}

static void learn_identity(hd_smi_device *device)
{
    nvmlDevice_t handle = device->handle;
    unsigned index;
    int major, minor;
    nvmlDeviceArchitecture_t architecture;
    nvmlPciInfo_t pci;
    hd_smi_require(nvmlDeviceGetName(handle, device->facts[HD_SMI_NAME], HD_SMI_VALUE_BYTES));
    hd_smi_require(nvmlDeviceGetUUID(handle, device->facts[HD_SMI_UUID], HD_SMI_VALUE_BYTES));
    hd_smi_require(nvmlDeviceGetIndex(handle, &index));
    SET(INDEX, "%u", index);
    hd_smi_require(nvmlDeviceGetArchitecture(handle, &architecture));
    SET(ARCHITECTURE, "%s", architecture_name(architecture));
    hd_smi_require(nvmlDeviceGetCudaComputeCapability(handle, &major, &minor));
    SET(CAPABILITY, "%d.%d", major, minor);
    hd_smi_require(nvmlDeviceGetPciInfo(handle, &pci));
    SET(BUS_ID, "%s", pci.busId);
    SET(BUS, "0x%02X", pci.bus);
    SET(SLOT, "0x%02X", pci.device);
    SET(DOMAIN, "0x%04X", pci.domain);
}

static void learn_modes(hd_smi_device *device)
{
    nvmlComputeMode_t mode;
    nvmlDeviceAddressingMode_t addressing = {.version = nvmlDeviceAddressingMode_v1};
    nvmlEnableState_t state;
    hd_smi_require(nvmlDeviceGetComputeMode(device->handle, &mode));
    SET(COMPUTE_MODE, mode == NVML_COMPUTEMODE_DEFAULT ? "Default" : "Restricted");
    hd_smi_require(nvmlDeviceGetAddressingMode(device->handle, &addressing));
    SET(ADDRESSING, addressing.value == NVML_DEVICE_ADDRESSING_MODE_ATS ? "ATS" : "None");
    hd_smi_require(nvmlDeviceGetDisplayActive(device->handle, &state));
    SET(DISPLAY, state ? "Enabled" : "Disabled");
    hd_smi_require(nvmlDeviceGetAccountingMode(device->handle, &state));
    SET(ACCOUNTING, state ? "Enabled" : "Disabled");
}

static void learn_clocks(hd_smi_device *device)
{
    nvmlPstates_t state;
    unsigned megahertz;
    unsigned long long reasons;
    hd_smi_require(nvmlDeviceGetPerformanceState(device->handle, &state));
    SET(STATE, "P%u", (unsigned)state);
    hd_smi_require(nvmlDeviceGetClockInfo(device->handle, NVML_CLOCK_SM, &megahertz));
    SET(CLOCK, "%u", megahertz);
    hd_smi_require(nvmlDeviceGetClockInfo(device->handle, NVML_CLOCK_MEM, &megahertz));
    SET(MEMORY_CLOCK, "%u", megahertz);
    hd_smi_require(nvmlDeviceGetCurrentClocksEventReasons(device->handle, &reasons));
    SET(SLOWING_MASK, "0x%016llX", reasons);
    SET(SLOWING, reasons ? "Active" : "Not Active");
}

static void learn_use(hd_smi_device *device)
{
    nvmlMemory_v2_t memory = {.version = nvmlMemory_v2};
    nvmlUtilization_t utilization;
    hd_smi_require(nvmlDeviceGetMemoryInfo_v2(device->handle, &memory));
    SET(TOTAL, "%llu", memory.total >> 20);
    SET(RESERVED, "%llu", memory.reserved >> 20);
    SET(USED, "%llu", memory.used >> 20);
    SET(FREE, "%llu", memory.free >> 20);
    hd_smi_require(nvmlDeviceGetUtilizationRates(device->handle, &utilization));
    SET(UTILIZATION, "%u", utilization.gpu);
    SET(MEMORY_UTILIZATION, "%u", utilization.memory);
}

/* A process chooses its own name, which must not end a line, steer a terminal or break XML. */
static void keep_printable(char *text)
{
    for (size_t length; *text; text += length) {
        wchar_t character;
        length = mbrtowc(&character, text, strlen(text), &(mbstate_t){0});
        bool is_character = length < (size_t)-2;
        length = is_character ? length : 1;
        if (!is_character || !iswprint((wint_t)character))
            memset(text, '?', length);
    }
}

static void *resize(void *array, size_t count, size_t size)
{
    if (!(array = hd_realloc(array, (count + 1) * size)))
        err(HD_SMI_OTHER_ERROR, "cannot list the processes");
    return array;
}

static int compare_pids(const void *left, const void *right)
{
    unsigned a = ((const nvmlProcessInfo_t *)left)->pid,
             b = ((const nvmlProcessInfo_t *)right)->pid;
    return (a > b) - (a < b);
}

static void learn_processes(hd_smi_device *device)
{
    nvmlProcessInfo_t *found = NULL;
    unsigned count = 0;
    nvmlReturn_t result;
    do {
        found = resize(found, count, sizeof *found);
        result = nvmlDeviceGetComputeRunningProcesses(device->handle, &count, found);
    } while (result == NVML_ERROR_INSUFFICIENT_SIZE);
    hd_smi_require(result);
    qsort(found, count, sizeof *found, compare_pids);
    device->processes = resize(device->processes, count, sizeof *device->processes);
    device->process_count = count;
    for (unsigned i = 0; i < count; i++) {
        hd_smi_process *process = &device->processes[i];
        snprintf(process->pid, sizeof process->pid, "%u", found[i].pid);
        snprintf(process->memory, sizeof process->memory, "%llu", found[i].usedGpuMemory >> 20);
        if (nvmlSystemGetProcessName(found[i].pid, process->name, sizeof process->name))
            process->name[0] = '\0'; /* it has just ended */
        keep_printable(process->name);
    }
    free(found);
}

void hd_smi_refresh(hd_smi_devices *devices)
{
    for (hd_smi_device *device = devices->at; device < devices->at + devices->count; device++) {
        learn_system(device);
        learn_identity(device);
        learn_modes(device);
        learn_clocks(device);
        learn_use(device);
        learn_processes(device);
    }
}

const char *hd_smi_value(const hd_smi_device *device, const hd_smi_process *process,
                         hd_smi_fact fact)
{
    if (fact < HD_SMI_PID)
        return device->facts[fact];
    switch (process ? fact : HD_SMI_ABSENT) {
    case HD_SMI_PID: return process->pid;
    case HD_SMI_PROCESS_TYPE: return "C"; /* compute, as none does graphics */
    case HD_SMI_PROCESS_NAME: return process->name;
    case HD_SMI_PROCESS_MEMORY: return process->memory;
    default: return "";
    }
}
