/* The nvidia-smi on `heddle run`'s path. It asks NVML for facts, and prints them in the forms that
 * scripts expect of the tool that it stands in for. */
#ifndef HD_TOOLS_NVIDIA_SMI_SMI_H
#define HD_TOOLS_NVIDIA_SMI_SMI_H

#include "util/base.h"

#include <nvml.h>

/* That tool's statuses. */
enum {
    HD_SMI_BAD_ARGUMENT = 2,
    HD_SMI_NOT_SUPPORTED = 3,
    HD_SMI_NOT_FOUND = 6,
    HD_SMI_NO_DRIVER = 9,
    HD_SMI_OTHER_ERROR = 255
};

typedef enum hd_smi_fact {
    HD_SMI_ABSENT, /* a sensor, a link or a setting that no device has: always empty */
    HD_SMI_TIME,
    HD_SMI_DRIVER,
    HD_SMI_CUDA,
    HD_SMI_COUNT,
    HD_SMI_INDEX,
    HD_SMI_NAME,
    HD_SMI_UUID,
    HD_SMI_ARCHITECTURE,
    HD_SMI_CAPABILITY,
    HD_SMI_BUS_ID,
    HD_SMI_BUS,
    HD_SMI_SLOT,
    HD_SMI_DOMAIN,
    HD_SMI_COMPUTE_MODE,
    HD_SMI_ADDRESSING,
    HD_SMI_DISPLAY,
    HD_SMI_ACCOUNTING,
    HD_SMI_STATE,
    HD_SMI_CLOCK,
    HD_SMI_MEMORY_CLOCK,
    HD_SMI_SLOWING_MASK,
    HD_SMI_SLOWING,
    HD_SMI_TOTAL,
    HD_SMI_RESERVED,
    HD_SMI_USED,
    HD_SMI_FREE,
    HD_SMI_UTILIZATION,
    HD_SMI_MEMORY_UTILIZATION,
    /* These belong to a process. */
    HD_SMI_PID,
    HD_SMI_PROCESS_TYPE,
    HD_SMI_PROCESS_NAME,
    HD_SMI_PROCESS_MEMORY
} hd_smi_fact;

enum { HD_SMI_MAX_DEVICES = 64, HD_SMI_VALUE_BYTES = 96, HD_SMI_NAME_BYTES = 4096 };

typedef struct hd_smi_process {
    char pid[HD_SMI_VALUE_BYTES], memory[HD_SMI_VALUE_BYTES];
    char name[HD_SMI_NAME_BYTES]; /* printable UTF-8, but otherwise anything */
} hd_smi_process;

typedef struct hd_smi_device {
    nvmlDevice_t handle;
    char facts[HD_SMI_PID][HD_SMI_VALUE_BYTES];
    hd_smi_process *processes;
    size_t process_count;
} hd_smi_device;

/* There is at least one. */
typedef struct hd_smi_devices {
    hd_smi_device at[HD_SMI_MAX_DEVICES];
    size_t count;
} hd_smi_devices;

#define HD_SMI_FOR_DEVICES(device, devices)                                                      \
    for (const hd_smi_device *device = (devices)->at; device < (devices)->at + (devices)->count; \
         device++)

/* facts.c. Like the rest, these exit with a message if they fail. */
void hd_smi_require(nvmlReturn_t result);
/* `ids` lists indices, UUIDs or bus ids; null chooses all. */
void hd_smi_choose(hd_smi_devices *devices, const char *ids);
void hd_smi_refresh(hd_smi_devices *devices);
/* Without its unit, and empty if it is not available. Only a process's facts need `process`. */
const char *hd_smi_value(const hd_smi_device *device, const hd_smi_process *process,
                         hd_smi_fact fact);

/* Steps through a list whose words are parted by commas or spaces. False at its end. */
bool hd_smi_next_word(const char **list, char word[HD_SMI_VALUE_BYTES]);

/* query.c: CSV, with a row for each device or for each process. */
void hd_smi_print_fields(bool of_processes);
void hd_smi_print_query(const hd_smi_devices *devices, bool of_processes, const char *fields,
                        const char *format, bool is_first);

/* report.c: -q, for the sections listed or else all, and its XML. */
void hd_smi_print_report(const hd_smi_devices *devices, const char *sections);
void hd_smi_print_xml(const hd_smi_devices *devices);

/* tables.c: for people to read. */
void hd_smi_print_summary(const hd_smi_devices *devices);
void hd_smi_print_list(const hd_smi_devices *devices);
void hd_smi_print_topology(const hd_smi_devices *devices);
void hd_smi_print_versions(const hd_smi_devices *devices);

#endif
