/* --query-gpu and --query-compute-apps. */
#include "tools/nvidia-smi/smi.h"

#include <err.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>

enum { MAX_COLUMNS = 256 };

typedef struct field {
    const char *name, *alias, *unit;
    hd_smi_fact fact;
} field;

#define REASON(name, fact) \
    {"clocks_event_reasons." name, "clocks_throttle_reasons." name, NULL, fact}

static const field device_fields[] = {
    {"timestamp", NULL, NULL, HD_SMI_TIME},
    {"driver_version", NULL, NULL, HD_SMI_DRIVER},
    {"count", NULL, NULL, HD_SMI_COUNT},
    {"index", NULL, NULL, HD_SMI_INDEX},
    {"name", "gpu_name", NULL, HD_SMI_NAME},
    {"uuid", "gpu_uuid", NULL, HD_SMI_UUID},
    {"serial", "gpu_serial", NULL, HD_SMI_ABSENT},
    {"vbios_version", NULL, NULL, HD_SMI_ABSENT},
    {"compute_cap", NULL, NULL, HD_SMI_CAPABILITY},
    {"compute_mode", NULL, NULL, HD_SMI_COMPUTE_MODE},
    {"addressing_mode", NULL, NULL, HD_SMI_ADDRESSING},
    {"display_mode", NULL, NULL, HD_SMI_DISPLAY},
    {"display_attached", NULL, NULL, HD_SMI_ABSENT},
    {"display_active", NULL, NULL, HD_SMI_DISPLAY},
    {"persistence_mode", NULL, NULL, HD_SMI_ABSENT},
    {"accounting.mode", NULL, NULL, HD_SMI_ACCOUNTING},
    {"pci.bus_id", "gpu_bus_id", NULL, HD_SMI_BUS_ID},
    {"pci.domain", NULL, NULL, HD_SMI_DOMAIN},
    {"pci.bus", NULL, NULL, HD_SMI_BUS},
    {"pci.device", NULL, NULL, HD_SMI_SLOT},
    {"memory.total", NULL, "MiB", HD_SMI_TOTAL},
    {"memory.reserved", NULL, "MiB", HD_SMI_RESERVED},
    {"memory.used", NULL, "MiB", HD_SMI_USED},
    {"memory.free", NULL, "MiB", HD_SMI_FREE},
    {"utilization.gpu", NULL, "%", HD_SMI_UTILIZATION},
    {"utilization.memory", NULL, "%", HD_SMI_MEMORY_UTILIZATION},
    {"utilization.encoder", NULL, "%", HD_SMI_ABSENT},
    {"utilization.decoder", NULL, "%", HD_SMI_ABSENT},
    {"utilization.jpeg", NULL, "%", HD_SMI_ABSENT},
    {"utilization.ofa", NULL, "%", HD_SMI_ABSENT},
    {"pstate", NULL, NULL, HD_SMI_STATE},
    {"clocks.current.graphics", "clocks.gr", "MHz", HD_SMI_CLOCK},
    {"clocks.current.sm", "clocks.sm", "MHz", HD_SMI_CLOCK},
    {"clocks.current.memory", "clocks.mem", "MHz", HD_SMI_MEMORY_CLOCK},
    {"clocks.current.video", "clocks.video", "MHz", HD_SMI_ABSENT},
    {"clocks.max.graphics", "clocks.max.gr", "MHz", HD_SMI_CLOCK},
    {"clocks.max.sm", NULL, "MHz", HD_SMI_CLOCK},
    {"clocks.max.memory", "clocks.max.mem", "MHz", HD_SMI_MEMORY_CLOCK},
    {"clocks.applications.graphics", "clocks.applications.gr", "MHz", HD_SMI_CLOCK},
    {"clocks.applications.memory", "clocks.applications.mem", "MHz", HD_SMI_MEMORY_CLOCK},
    {"clocks.default_applications.graphics", "clocks.default_applications.gr", "MHz", HD_SMI_CLOCK},
    {"clocks.default_applications.memory", "clocks.default_applications.mem", "MHz",
     HD_SMI_MEMORY_CLOCK},
    REASON("supported", HD_SMI_SLOWING_MASK),
    REASON("active", HD_SMI_SLOWING_MASK),
    REASON("gpu_idle", HD_SMI_SLOWING),
    REASON("applications_clocks_setting", HD_SMI_SLOWING),
    REASON("sw_power_cap", HD_SMI_SLOWING),
    REASON("hw_slowdown", HD_SMI_SLOWING),
    REASON("hw_thermal_slowdown", HD_SMI_SLOWING),
    REASON("hw_power_brake_slowdown", HD_SMI_SLOWING),
    REASON("sw_thermal_slowdown", HD_SMI_SLOWING),
    REASON("sync_boost", HD_SMI_SLOWING),
    {"fan.speed", NULL, "%", HD_SMI_ABSENT},
    {"power.management", NULL, NULL, HD_SMI_ABSENT},
    {"power.draw", NULL, "W", HD_SMI_ABSENT},
    {"power.draw.average", NULL, "W", HD_SMI_ABSENT},
    {"power.draw.instant", NULL, "W", HD_SMI_ABSENT},
    {"power.limit", NULL, "W", HD_SMI_ABSENT},
    {"enforced.power.limit", NULL, "W", HD_SMI_ABSENT},
    {"power.default_limit", NULL, "W", HD_SMI_ABSENT},
    {"power.min_limit", NULL, "W", HD_SMI_ABSENT},
    {"power.max_limit", NULL, "W", HD_SMI_ABSENT},
    {0}};

static const field process_fields[] = {
    {"timestamp", NULL, NULL, HD_SMI_TIME},
    {"gpu_name", NULL, NULL, HD_SMI_NAME},
    {"gpu_bus_id", NULL, NULL, HD_SMI_BUS_ID},
    {"gpu_serial", NULL, NULL, HD_SMI_ABSENT},
    {"gpu_uuid", NULL, NULL, HD_SMI_UUID},
    {"pid", NULL, NULL, HD_SMI_PID},
    {"process_name", "name", NULL, HD_SMI_PROCESS_NAME},
    {"used_gpu_memory", "used_memory", "MiB", HD_SMI_PROCESS_MEMORY},
    {0}};

/* Whole families of a device's fields that are never available, as patterns. */
static const char *const absent_families[] = {"accounting.buffer_size",
                                              "c2c.mode",
                                              "clocks_event_reasons_counters.*",
                                              "driver_model.*",
                                              "ecc.*",
                                              "encoder.stats.*",
                                              "fabric.*",
                                              "gom.*",
                                              "gpu_operation_mode.*",
                                              "gpu_recovery_action",
                                              "gsp.mode.*",
                                              "inforom.*",
                                              "mig.mode.*",
                                              "module.*",
                                              "pci.device_id",
                                              "pci.sub_device_id",
                                              "pcie.link.*",
                                              "protected_memory.*",
                                              "remapped_rows.*",
                                              "reset_status.*",
                                              "retired_pages.*",
                                              "temperature.*"};

typedef struct column {
    char name[HD_SMI_VALUE_BYTES];
    const char *unit;
    hd_smi_fact fact;
} column;

typedef struct query {
    column columns[MAX_COLUMNS];
    size_t width;
    bool has_header, has_units;
} query;

void hd_smi_print_fields(bool of_processes)
{
    for (const field *f = of_processes ? process_fields : device_fields; f->name; f++)
        printf("\"%s\"%s%s%s%s\n", f->name, f->alias ? " or \"" : "", f->alias ? f->alias : "",
               f->alias ? "\"" : "", f->fact == HD_SMI_ABSENT ? " (always [N/A])" : "");
    for (size_t i = 0; !of_processes && i < HD_COUNT(absent_families); i++)
        printf("%s (always [N/A])\n", absent_families[i]);
}

static column find_column(const char *name, bool of_processes)
{
    column found = {.fact = HD_SMI_ABSENT};
    for (const field *f = of_processes ? process_fields : device_fields; f->name; f++) {
        if (!strcmp(f->name, name) || (f->alias && !strcmp(f->alias, name))) {
            found = (column){.unit = f->unit, .fact = f->fact};
            snprintf(found.name, sizeof found.name, "%s", f->name);
            return found;
        }
    }
    for (size_t i = 0; !of_processes && i < HD_COUNT(absent_families); i++) {
        if (!fnmatch(absent_families[i], name, 0)) {
            snprintf(found.name, sizeof found.name, "%s", name);
            return found;
        }
    }
    errx(HD_SMI_BAD_ARGUMENT, "'%s' is not a field; --help-query-%s lists them", name,
         of_processes ? "compute-apps" : "gpu");
}

static void read_format(query *q, const char *format)
{
    q->has_header = q->has_units = true;
    for (char word[HD_SMI_VALUE_BYTES]; format && hd_smi_next_word(&format, word);) {
        if (!strcmp(word, "noheader"))
            q->has_header = false;
        else if (!strcmp(word, "nounits"))
            q->has_units = false;
        else if (strcmp(word, "csv") != 0)
            errx(HD_SMI_BAD_ARGUMENT, "--format takes csv, noheader and nounits, not '%s'", word);
    }
}

/* A quotation mark counts only straight after its comma. The apostrophe keeps a spreadsheet from
 * taking the text for a formula. */
static void print_cell(const char *text, bool is_first)
{
    char start = text[strspn(text, " ")];
    bool is_quoted = strpbrk(text, ",;\"");
    fputs(is_first ? "" : is_quoted ? "," : ", ", stdout);
    fputs(is_quoted ? "\"" : "", stdout);
    fputs(start && strchr("=+-@", start) ? "'" : "", stdout);
    for (; *text; text++) {
        if (*text == '"')
            putchar('"');
        putchar(*text);
    }
    fputs(is_quoted ? "\"" : "", stdout);
}

static void print_header(const query *q)
{
    for (const column *c = q->columns; c < q->columns + q->width; c++) {
        print_cell(c->name, c == q->columns);
        if (c->unit)
            printf(" [%s]", c->unit);
    }
    putchar('\n');
}

static void print_row(const query *q, const hd_smi_device *device, const hd_smi_process *process)
{
    for (const column *c = q->columns; c < q->columns + q->width; c++) {
        const char *value = hd_smi_value(device, process, c->fact);
        print_cell(*value ? value : "[N/A]", c == q->columns);
        if (*value && c->unit && q->has_units)
            printf(" %s", c->unit);
    }
    putchar('\n');
}

void hd_smi_print_query(const hd_smi_devices *devices, bool of_processes, const char *fields,
                        const char *format, bool is_first)
{
    query q = {0};
    read_format(&q, format);
    for (char name[HD_SMI_VALUE_BYTES]; hd_smi_next_word(&fields, name);) {
        if (q.width == MAX_COLUMNS)
            errx(HD_SMI_BAD_ARGUMENT, "a query has at most %d fields", MAX_COLUMNS);
        q.columns[q.width++] = find_column(name, of_processes);
    }
    if (!q.width)
        errx(HD_SMI_BAD_ARGUMENT, "a query needs a field; --help-query-gpu lists them");

    if (q.has_header && is_first)
        print_header(&q);
    HD_SMI_FOR_DEVICES (device, devices) {
        if (!of_processes)
            print_row(&q, device, NULL);
        for (size_t i = 0; of_processes && i < device->process_count; i++)
            print_row(&q, device, &device->processes[i]);
    }
}
