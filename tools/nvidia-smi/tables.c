/* The summary, -L, topo -m and --version. Scripts pick words out of these too, so they have the
 * usual headings and columns. */
#include "tools/nvidia-smi/smi.h"

#include "config.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { NAME_COLUMNS = 38, MAX_CORES = 8192, WORD_BITS = sizeof(unsigned long) * CHAR_BIT };

/* `edges` are its left end, the joints between its three columns, and its right end. */
static void print_rule(char stroke, const char edges[static 3])
{
    static const int widths[] = {41, 24, 22};
    for (size_t column = 0; column < HD_COUNT(widths); column++) {
        putchar(edges[column > 0]);
        for (int i = 0; i < widths[column]; i++)
            putchar(stroke);
    }
    printf("%c\n", edges[2]);
}

static void print_device(const hd_smi_device *device)
{
    const char(*facts)[HD_SMI_VALUE_BYTES] = device->facts;
    printf("| %3s  %-29s  N/A |   %-16s Off |                  N/A |\n", facts[HD_SMI_INDEX],
           facts[HD_SMI_NAME], facts[HD_SMI_BUS_ID]);
    printf("| N/A   N/A  %4s             N/A  /  N/A | %7sMiB / %6sMiB | %6s%% %12s |\n",
           facts[HD_SMI_STATE], facts[HD_SMI_USED], facts[HD_SMI_TOTAL], facts[HD_SMI_UTILIZATION],
           facts[HD_SMI_COMPUTE_MODE]);
    printf("|%41s|%24s|%21s |\n", "", "", "N/A");
    print_rule('-', "+++");
}

/* The end of a long path says the most. */
static void print_name(const char *name)
{
    size_t length = strlen(name);
    const char *dots = length > NAME_COLUMNS ? "..." : "";
    if (*dots)
        name += length - (NAME_COLUMNS - strlen(dots));
    while ((*name & 0xC0) == 0x80) /* the middle of a character */
        name++;
    printf("%s%-*s", dots, NAME_COLUMNS - (int)strlen(dots), name);
}

static void print_processes(const hd_smi_devices *devices)
{
    size_t count = 0;
    print_rule('-', "+-+");
    printf("| %-87s |\n", "Processes:");
    printf("| %-76s %10s |\n", " GPU   GI   CI         PID   Type   Process name", "GPU Memory");
    printf("| %-76s %-10s |\n", "       ID   ID", "Usage");
    print_rule('=', "|=|");
    HD_SMI_FOR_DEVICES (device, devices) {
        for (size_t i = 0; i < device->process_count; i++, count++) {
            const hd_smi_process *process = &device->processes[i];
            printf("| %4s   N/A  N/A %10s %6s   ", device->facts[HD_SMI_INDEX], process->pid,
                   hd_smi_value(device, process, HD_SMI_PROCESS_TYPE));
            print_name(process->name);
            printf(" %9sMiB |\n", process->memory);
        }
    }
    if (!count)
        printf("|  %-86s |\n", "No running processes found");
    print_rule('-', "+-+");
}

void hd_smi_print_summary(const hd_smi_devices *devices)
{
    const hd_smi_device *first = devices->at;
    printf("%s    Heddle " PACKAGE_VERSION "\n", first->facts[HD_SMI_TIME]);
    print_rule('-', "+-+");
    printf("| NVIDIA-SMI %-22s Driver Version: %-14s CUDA Version: %-8s |\n",
           first->facts[HD_SMI_DRIVER], first->facts[HD_SMI_DRIVER], first->facts[HD_SMI_CUDA]);
    print_rule('-', "+++");
    puts("| GPU  Name                 Persistence-M | Bus-Id          Disp.A | Volatile Uncorr. "
         "ECC |");
    puts("| Fan  Temp  Perf           Pwr:Usage/Cap |           Memory-Usage | GPU-Util  Compute "
         "M. |");
    printf("|%41s|%24s|%21s |\n", "", "", "MIG M.");
    print_rule('=', "|+|");
    HD_SMI_FOR_DEVICES (device, devices)
        print_device(device);
    putchar('\n');
    print_processes(devices);
}

void hd_smi_print_list(const hd_smi_devices *devices)
{
    HD_SMI_FOR_DEVICES (device, devices)
        printf("GPU %s: %s (UUID: %s)\n", device->facts[HD_SMI_INDEX], device->facts[HD_SMI_NAME],
               device->facts[HD_SMI_UUID]);
}

static bool has_core(const unsigned long *set, unsigned core)
{
    return core < MAX_CORES && set[core / WORD_BITS] >> core % WORD_BITS & 1;
}

/* As in "0-3,8". */
static void print_cores(nvmlDevice_t device)
{
    unsigned long set[MAX_CORES / WORD_BITS];
    const char *separator = "";
    hd_smi_require(nvmlDeviceGetCpuAffinity(device, HD_COUNT(set), set));
    for (unsigned core = 0; core < MAX_CORES; core++) {
        if (!has_core(set, core))
            continue;
        printf("%s%u", separator, core);
        separator = ",";
        if (!has_core(set, core + 1))
            continue;
        while (has_core(set, core + 1))
            core++;
        printf("-%u", core);
    }
}

void hd_smi_print_topology(const hd_smi_devices *devices)
{
    HD_SMI_FOR_DEVICES (device, devices)
        printf("\tGPU%s", device->facts[HD_SMI_INDEX]);
    puts("\tCPU Affinity\tNUMA Affinity\tGPU NUMA ID");
    HD_SMI_FOR_DEVICES (device, devices) {
        printf("GPU%s\t", device->facts[HD_SMI_INDEX]);
        HD_SMI_FOR_DEVICES (other, devices) {
            nvmlGpuTopologyLevel_t level;
            hd_smi_require(
                nvmlDeviceGetTopologyCommonAncestor(device->handle, other->handle, &level));
            fputs(level == NVML_TOPOLOGY_INTERNAL ? " X \t" : "PHB\t", stdout);
        }
        print_cores(device->handle);
        puts("\tN/A\t\tN/A");
    }
    puts("\nLegend:\n\n  X    = The device itself\n  PHB  = Reached through the host");
}

void hd_smi_print_versions(const hd_smi_devices *devices)
{
    char nvml[NVML_SYSTEM_NVML_VERSION_BUFFER_SIZE];
    const char *driver = devices->at->facts[HD_SMI_DRIVER];
    hd_smi_require(nvmlSystemGetNVMLVersion(nvml, sizeof nvml));
    printf("NVIDIA-SMI version  : %s\n"
           "NVML version        : %s\n"
           "DRIVER version      : %s\n"
           "CUDA Version        : %s\n"
           "Heddle version      : " PACKAGE_VERSION "\n",
           driver, nvml, driver, devices->at->facts[HD_SMI_CUDA]);
}
