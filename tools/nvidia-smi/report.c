/* -q, as indented text or as XML. Both walk one outline. */
#include "tools/nvidia-smi/smi.h"

#include <err.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <time.h>

enum { LABEL_COLUMNS = 42, INDENT_COLUMNS = 4 };

/* An item's parts are the deeper ones that follow it. One that begins with a process's number is
 * repeated for each process. */
typedef struct item {
    int depth;
    hd_smi_fact fact;
    const char *label; /* null if only the XML has this level */
    const char *tag, *unit;
    const char *section; /* the word for -d that selects it */
} item;

static const item outline[] = {
    {0, HD_SMI_NAME, "Product Name", "product_name", NULL, NULL},
    {0, HD_SMI_ABSENT, "Product Brand", "product_brand", NULL, NULL},
    {0, HD_SMI_ARCHITECTURE, "Product Architecture", "product_architecture", NULL, NULL},
    {0, HD_SMI_DISPLAY, "Display Mode", "display_mode", NULL, NULL},
    {0, HD_SMI_DISPLAY, "Display Active", "display_active", NULL, NULL},
    {0, HD_SMI_ABSENT, "Persistence Mode", "persistence_mode", NULL, NULL},
    {0, HD_SMI_ADDRESSING, "Addressing Mode", "addressing_mode", NULL, NULL},
    {0, HD_SMI_ABSENT, "MIG Mode", "mig_mode", NULL, NULL},
    {1, HD_SMI_ABSENT, "Current", "current_mig", NULL, NULL},
    {1, HD_SMI_ABSENT, "Pending", "pending_mig", NULL, NULL},
    {0, HD_SMI_ACCOUNTING, "Accounting Mode", "accounting_mode", NULL, "ACCOUNTING"},
    {0, HD_SMI_ABSENT, "Serial Number", "serial", NULL, NULL},
    {0, HD_SMI_UUID, "GPU UUID", "uuid", NULL, NULL},
    {0, HD_SMI_INDEX, "Minor Number", "minor_number", NULL, NULL},
    {0, HD_SMI_ABSENT, "VBIOS Version", "vbios_version", NULL, NULL},
    {0, HD_SMI_ABSENT, "PCI", "pci", NULL, NULL},
    {1, HD_SMI_BUS, "Bus", "pci_bus", NULL, NULL},
    {1, HD_SMI_SLOT, "Device", "pci_device", NULL, NULL},
    {1, HD_SMI_DOMAIN, "Domain", "pci_domain", NULL, NULL},
    {1, HD_SMI_ABSENT, "Device Id", "pci_device_id", NULL, NULL},
    {1, HD_SMI_BUS_ID, "Bus Id", "pci_bus_id", NULL, NULL},
    {1, HD_SMI_ABSENT, "Sub System Id", "pci_sub_system_id", NULL, NULL},
    {1, HD_SMI_ABSENT, "GPU Link Info", "pci_gpu_link_info", NULL, NULL},
    {2, HD_SMI_ABSENT, "PCIe Generation", "pcie_gen", NULL, NULL},
    {3, HD_SMI_ABSENT, "Max", "max_link_gen", NULL, NULL},
    {3, HD_SMI_ABSENT, "Current", "current_link_gen", NULL, NULL},
    {2, HD_SMI_ABSENT, "Link Width", "link_widths", NULL, NULL},
    {3, HD_SMI_ABSENT, "Max", "max_link_width", NULL, NULL},
    {3, HD_SMI_ABSENT, "Current", "current_link_width", NULL, NULL},
    {1, HD_SMI_ABSENT, "Tx Throughput", "tx_util", NULL, NULL},
    {1, HD_SMI_ABSENT, "Rx Throughput", "rx_util", NULL, NULL},
    {0, HD_SMI_ABSENT, "Fan Speed", "fan_speed", NULL, NULL},
    {0, HD_SMI_STATE, "Performance State", "performance_state", NULL, "PERFORMANCE"},
    {0, HD_SMI_ABSENT, "Clocks Event Reasons", "clocks_event_reasons", NULL, "PERFORMANCE"},
    {1, HD_SMI_SLOWING, "Idle", "clocks_event_reason_gpu_idle", NULL, NULL},
    {1, HD_SMI_SLOWING, "SW Power Cap", "clocks_event_reason_sw_power_cap", NULL, NULL},
    {1, HD_SMI_SLOWING, "HW Slowdown", "clocks_event_reason_hw_slowdown", NULL, NULL},
    {1, HD_SMI_SLOWING, "HW Thermal Slowdown", "clocks_event_reason_hw_thermal_slowdown", NULL,
     NULL},
    {1, HD_SMI_SLOWING, "SW Thermal Slowdown", "clocks_event_reason_sw_thermal_slowdown", NULL,
     NULL},
    {0, HD_SMI_ABSENT, "FB Memory Usage", "fb_memory_usage", NULL, "MEMORY"},
    {1, HD_SMI_TOTAL, "Total", "total", "MiB", NULL},
    {1, HD_SMI_RESERVED, "Reserved", "reserved", "MiB", NULL},
    {1, HD_SMI_USED, "Used", "used", "MiB", NULL},
    {1, HD_SMI_FREE, "Free", "free", "MiB", NULL},
    {0, HD_SMI_ABSENT, "BAR1 Memory Usage", "bar1_memory_usage", NULL, "MEMORY"},
    {1, HD_SMI_ABSENT, "Total", "total", NULL, NULL},
    {1, HD_SMI_ABSENT, "Used", "used", NULL, NULL},
    {1, HD_SMI_ABSENT, "Free", "free", NULL, NULL},
    {0, HD_SMI_COMPUTE_MODE, "Compute Mode", "compute_mode", NULL, "COMPUTE"},
    {0, HD_SMI_ABSENT, "Utilization", "utilization", NULL, "UTILIZATION"},
    {1, HD_SMI_UTILIZATION, "GPU", "gpu_util", "%", NULL},
    {1, HD_SMI_MEMORY_UTILIZATION, "Memory", "memory_util", "%", NULL},
    {1, HD_SMI_ABSENT, "Encoder", "encoder_util", NULL, NULL},
    {1, HD_SMI_ABSENT, "Decoder", "decoder_util", NULL, NULL},
    {0, HD_SMI_ABSENT, "Encoder Stats", "encoder_stats", NULL, "ENCODER_STATS"},
    {0, HD_SMI_ABSENT, "FBC Stats", "fbc_stats", NULL, "FBC_STATS"},
    {0, HD_SMI_ABSENT, "ECC Mode", "ecc_mode", NULL, "ECC"},
    {1, HD_SMI_ABSENT, "Current", "current_ecc", NULL, NULL},
    {1, HD_SMI_ABSENT, "Pending", "pending_ecc", NULL, NULL},
    {0, HD_SMI_ABSENT, "ECC Errors", "ecc_errors", NULL, "ECC"},
    {0, HD_SMI_ABSENT, "Retired Pages", "retired_pages", NULL, "PAGE_RETIREMENT"},
    {0, HD_SMI_ABSENT, "Remapped Rows", "remapped_rows", NULL, "ROW_REMAPPER"},
    {0, HD_SMI_ABSENT, "Temperature", "temperature", NULL, "TEMPERATURE"},
    {1, HD_SMI_ABSENT, "GPU Current Temp", "gpu_temp", NULL, NULL},
    {1, HD_SMI_ABSENT, "GPU Shutdown Temp", "gpu_temp_max_threshold", NULL, NULL},
    {1, HD_SMI_ABSENT, "GPU Slowdown Temp", "gpu_temp_slow_threshold", NULL, NULL},
    {1, HD_SMI_ABSENT, "Memory Current Temp", "memory_temp", NULL, NULL},
    {0, HD_SMI_ABSENT, "GPU Power Readings", "gpu_power_readings", NULL, "POWER"},
    {1, HD_SMI_ABSENT, "Average Power Draw", "average_power_draw", NULL, NULL},
    {1, HD_SMI_ABSENT, "Instantaneous Power Draw", "instant_power_draw", NULL, NULL},
    {1, HD_SMI_ABSENT, "Current Power Limit", "current_power_limit", NULL, NULL},
    {1, HD_SMI_ABSENT, "Default Power Limit", "default_power_limit", NULL, NULL},
    {1, HD_SMI_ABSENT, "Min Power Limit", "min_power_limit", NULL, NULL},
    {1, HD_SMI_ABSENT, "Max Power Limit", "max_power_limit", NULL, NULL},
    {0, HD_SMI_ABSENT, "Clocks", "clocks", NULL, "CLOCK"},
    {1, HD_SMI_CLOCK, "Graphics", "graphics_clock", "MHz", NULL},
    {1, HD_SMI_CLOCK, "SM", "sm_clock", "MHz", NULL},
    {1, HD_SMI_MEMORY_CLOCK, "Memory", "mem_clock", "MHz", NULL},
    {1, HD_SMI_ABSENT, "Video", "video_clock", NULL, NULL},
    {0, HD_SMI_ABSENT, "Applications Clocks", "applications_clocks", NULL, "CLOCK"},
    {1, HD_SMI_CLOCK, "Graphics", "graphics_clock", "MHz", NULL},
    {1, HD_SMI_MEMORY_CLOCK, "Memory", "mem_clock", "MHz", NULL},
    {0, HD_SMI_ABSENT, "Max Clocks", "max_clocks", NULL, "CLOCK"},
    {1, HD_SMI_CLOCK, "Graphics", "graphics_clock", "MHz", NULL},
    {1, HD_SMI_CLOCK, "SM", "sm_clock", "MHz", NULL},
    {1, HD_SMI_MEMORY_CLOCK, "Memory", "mem_clock", "MHz", NULL},
    {1, HD_SMI_ABSENT, "Video", "video_clock", NULL, NULL},
    {0, HD_SMI_ABSENT, "Voltage", "voltage", NULL, "VOLTAGE"},
    {0, HD_SMI_ABSENT, "Fabric", "fabric", NULL, NULL},
    {1, HD_SMI_ABSENT, "State", "state", NULL, NULL},
    {1, HD_SMI_ABSENT, "Status", "status", NULL, NULL},
    {0, HD_SMI_ABSENT, "Supported Clocks", "supported_clocks", NULL, "SUPPORTED_CLOCKS"},
    {1, HD_SMI_ABSENT, NULL, "supported_mem_clock", NULL, NULL},
    {2, HD_SMI_MEMORY_CLOCK, "Memory", "value", "MHz", NULL},
    {2, HD_SMI_CLOCK, "Graphics", "supported_graphics_clock", "MHz", NULL},
    {0, HD_SMI_ABSENT, "Processes", "processes", NULL, "PIDS"},
    {1, HD_SMI_ABSENT, NULL, "process_info", NULL, NULL},
    {2, HD_SMI_PID, "Process ID", "pid", NULL, NULL},
    {2, HD_SMI_PROCESS_TYPE, "Type", "type", NULL, NULL},
    {2, HD_SMI_PROCESS_NAME, "Name", "process_name", NULL, NULL},
    {2, HD_SMI_PROCESS_MEMORY, "Used GPU Memory", "used_memory", "MiB", NULL},
    {.depth = -1}};

typedef struct walk {
    const hd_smi_device *device;
    const hd_smi_process *process;
    int indent;
    bool is_xml;
} walk;

static void print_escaped(const char *text)
{
    for (; *text; text++) {
        switch (*text) {
        case '<': fputs("&lt;", stdout); break;
        case '>': fputs("&gt;", stdout); break;
        case '&': fputs("&amp;", stdout); break;
        default: putchar(*text);
        }
    }
}

static void print_tag(const walk *w, const char *slash, const char *tag)
{
    printf("%.*s<%s%s>", w->indent, "\t\t\t\t\t\t\t\t", slash, tag);
}

static void print_value(const walk *w, const item *it, const char *value)
{
    int margin = w->indent * INDENT_COLUMNS;
    if (w->is_xml) {
        print_tag(w, "", it->tag);
        print_escaped(*value ? value : "N/A");
    } else {
        printf("%*s%-*s: %s", margin, "", LABEL_COLUMNS - margin, it->label,
               *value ? value : "N/A");
    }
    if (*value && it->unit)
        printf(" %s", it->unit);
    if (w->is_xml)
        printf("</%s>", it->tag);
    putchar('\n');
}

static void print_item(walk w, const item *it);

static void print_group(const walk *w, const item *group)
{
    walk inner = *w;
    inner.indent += w->is_xml || group->label;
    if (w->is_xml) {
        print_tag(w, "", group->tag);
        putchar('\n');
    } else if (group->label) {
        printf("%*s%s\n", w->indent * INDENT_COLUMNS, "", group->label);
    }
    for (const item *part = group + 1; part->depth > group->depth; part++)
        if (part->depth == group->depth + 1)
            print_item(inner, part);
    if (w->is_xml) {
        print_tag(w, "/", group->tag);
        putchar('\n');
    }
}

static void print_item(walk w, const item *it)
{
    if (it[1].depth <= it->depth) {
        print_value(&w, it, hd_smi_value(w.device, w.process, it->fact));
    } else if (it[1].fact != HD_SMI_PID) {
        print_group(&w, it);
    } else {
        for (size_t i = 0; i < w.device->process_count; i++) {
            w.process = &w.device->processes[i];
            print_group(&w, it);
        }
    }
}

static void print_preamble(const walk *w)
{
    static const item stamp = {.label = "Timestamp", .tag = "timestamp"};
    static const item versions[] = {
        {.fact = HD_SMI_DRIVER, .label = "Driver Version", .tag = "driver_version"},
        {.fact = HD_SMI_CUDA, .label = "CUDA Version", .tag = "cuda_version"},
        {.fact = HD_SMI_COUNT, .label = "Attached GPUs", .tag = "attached_gpus"}};
    char date[HD_SMI_VALUE_BYTES];
    strftime(date, sizeof date, "%a %b %e %T %Y", localtime(&(time_t){time(NULL)}));
    print_value(w, &stamp, date);
    for (size_t i = 0; i < HD_COUNT(versions); i++)
        print_value(w, &versions[i], w->device->facts[versions[i].fact]);
}

static bool is_selected(const item *it, const char *sections)
{
    for (char word[HD_SMI_VALUE_BYTES]; it->section && hd_smi_next_word(&sections, word);)
        if (!strcasecmp(word, it->section))
            return true;
    return false;
}

static void check_sections(const char *sections)
{
    for (char word[HD_SMI_VALUE_BYTES]; hd_smi_next_word(&sections, word);) {
        const item *it = outline;
        while (it->depth >= 0 && !is_selected(it, word))
            it++;
        if (it->depth < 0)
            errx(HD_SMI_BAD_ARGUMENT, "-d has no section '%s'; heddle-smi(1) lists them", word);
    }
}

void hd_smi_print_report(const hd_smi_devices *devices, const char *sections)
{
    if (sections)
        check_sections(sections);
    puts("\n==============NVSMI LOG==============\n");
    print_preamble(&(walk){.device = devices->at});
    HD_SMI_FOR_DEVICES (device, devices) {
        printf("GPU %s\n", device->facts[HD_SMI_BUS_ID]);
        for (const item *it = outline; it->depth >= 0; it++)
            if (!it->depth && (!sections || is_selected(it, sections)))
                print_item((walk){.device = device, .indent = 1}, it);
        putchar('\n');
    }
}

void hd_smi_print_xml(const hd_smi_devices *devices)
{
    /* Readers tell the layout's version from the name of its DTD. */
    puts("<?xml version=\"1.0\" ?>\n<!DOCTYPE nvidia_smi_log SYSTEM "
         "\"nvsmi_device_v13.dtd\">\n<nvidia_smi_log>");
    print_preamble(&(walk){.device = devices->at, .indent = 1, .is_xml = true});
    HD_SMI_FOR_DEVICES (device, devices) {
        printf("\t<gpu id=\"%s\">\n", device->facts[HD_SMI_BUS_ID]);
        for (const item *it = outline; it->depth >= 0; it++)
            if (!it->depth)
                print_item((walk){.device = device, .indent = 2, .is_xml = true}, it);
        puts("\t</gpu>");
    }
    puts("</nvidia_smi_log>");
}
