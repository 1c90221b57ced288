/* The nvidia-smi on `heddle run`'s path, for scripts that ask it which devices there are. */
#include "config.h"
#include "util/base.h"

#include <err.h>
#include <getopt.h>
#include <nvml.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

/* The statuses of the tool that this stands in for. */
enum { EXIT_BAD_ARGUMENT = 2, EXIT_NOT_FOUND = 6, EXIT_NO_DRIVER = 9 };
enum { MAX_DEVICES = 64, MAX_COLUMNS = 128, VALUE_BYTES = 96 };

static const char usage[] =
    "usage: nvidia-smi [-i ID,...] [-L | --query-gpu=FIELD,... --format=csv[,noheader][,nounits]]\n"
    "Heddle's stand-in lists its devices. An ID is an index, a UUID or a PCI bus id.\n"
    "--help-query-gpu lists the fields.\n";

/* All that there is to say about a device, as text. */
typedef struct facts {
    char index[VALUE_BYTES], count[VALUE_BYTES], name[VALUE_BYTES], uuid[VALUE_BYTES],
        bus_id[VALUE_BYTES], capability[VALUE_BYTES], compute_mode[VALUE_BYTES],
        driver[VALUE_BYTES], total[VALUE_BYTES], used[VALUE_BYTES], free[VALUE_BYTES],
        reserved[VALUE_BYTES], time[VALUE_BYTES];
} facts;

#define UNMEASURED SIZE_MAX

typedef struct field {
    const char *name, *alias, *unit;
    size_t offset;
} field;

static const field fields[] = {
    {"index", NULL, NULL, offsetof(facts, index)},
    {"count", NULL, NULL, offsetof(facts, count)},
    {"name", "gpu_name", NULL, offsetof(facts, name)},
    {"uuid", "gpu_uuid", NULL, offsetof(facts, uuid)},
    {"pci.bus_id", "gpu_bus_id", NULL, offsetof(facts, bus_id)},
    {"compute_cap", NULL, NULL, offsetof(facts, capability)},
    {"compute_mode", NULL, NULL, offsetof(facts, compute_mode)},
    {"driver_version", NULL, NULL, offsetof(facts, driver)},
    {"timestamp", NULL, NULL, offsetof(facts, time)},
    {"memory.total", NULL, "MiB", offsetof(facts, total)},
    {"memory.used", NULL, "MiB", offsetof(facts, used)},
    {"memory.free", NULL, "MiB", offsetof(facts, free)},
    {"memory.reserved", NULL, "MiB", offsetof(facts, reserved)},
    {"utilization.gpu", NULL, "%", UNMEASURED},
    {"utilization.memory", NULL, "%", UNMEASURED},
    {"fan.speed", NULL, "%", UNMEASURED},
    {"temperature.gpu", NULL, NULL, UNMEASURED},
    {"temperature.memory", NULL, NULL, UNMEASURED},
    {"power.draw", NULL, "W", UNMEASURED},
    {"power.limit", NULL, "W", UNMEASURED},
    {"clocks.current.graphics", "clocks.gr", "MHz", UNMEASURED},
    {"clocks.current.sm", "clocks.sm", "MHz", UNMEASURED},
    {"clocks.current.memory", "clocks.mem", "MHz", UNMEASURED},
    {"clocks.max.sm", NULL, "MHz", UNMEASURED},
    {"clocks.max.memory", "clocks.max.mem", "MHz", UNMEASURED},
    {"serial", "gpu_serial", NULL, UNMEASURED},
    {"vbios_version", NULL, NULL, UNMEASURED},
    {"pstate", NULL, NULL, UNMEASURED},
    {"persistence_mode", NULL, NULL, UNMEASURED},
    {"display_active", NULL, NULL, UNMEASURED},
    {"display_mode", NULL, NULL, UNMEASURED},
    {"ecc.mode.current", NULL, NULL, UNMEASURED},
    {"mig.mode.current", NULL, NULL, UNMEASURED},
};

static void require(nvmlReturn_t result)
{
    if (result != NVML_SUCCESS)
        errx(EXIT_NO_DRIVER, "NVML failed: %s", nvmlErrorString(result));
}

static void learn(nvmlDevice_t device, facts *f)
{
    unsigned index, count;
    int major, minor;
    nvmlPciInfo_t pci;
    nvmlComputeMode_t mode;
    nvmlMemory_v2_t memory = {.version = nvmlMemory_v2};
    require(nvmlDeviceGetIndex(device, &index));
    require(nvmlDeviceGetCount(&count));
    require(nvmlDeviceGetName(device, f->name, VALUE_BYTES));
    require(nvmlDeviceGetUUID(device, f->uuid, VALUE_BYTES));
    require(nvmlSystemGetDriverVersion(f->driver, VALUE_BYTES));
    require(nvmlDeviceGetPciInfo(device, &pci));
    require(nvmlDeviceGetCudaComputeCapability(device, &major, &minor));
    require(nvmlDeviceGetComputeMode(device, &mode));
    require(nvmlDeviceGetMemoryInfo_v2(device, &memory));
    snprintf(f->index, VALUE_BYTES, "%u", index);
    snprintf(f->count, VALUE_BYTES, "%u", count);
    snprintf(f->bus_id, VALUE_BYTES, "%s", pci.busId);
    snprintf(f->capability, VALUE_BYTES, "%d.%d", major, minor);
    snprintf(f->compute_mode, VALUE_BYTES,
             mode == NVML_COMPUTEMODE_DEFAULT ? "Default" : "Restricted");
    snprintf(f->total, VALUE_BYTES, "%llu", memory.total >> 20);
    snprintf(f->used, VALUE_BYTES, "%llu", memory.used >> 20);
    snprintf(f->free, VALUE_BYTES, "%llu", memory.free >> 20);
    snprintf(f->reserved, VALUE_BYTES, "%llu", memory.reserved >> 20);
    struct timespec now;
    timespec_get(&now, TIME_UTC);
    size_t length = strftime(f->time, VALUE_BYTES, "%Y/%m/%d %H:%M:%S", localtime(&now.tv_sec));
    snprintf(f->time + length, VALUE_BYTES - length, ".%03ld", now.tv_nsec / 1000000);
}

static nvmlDevice_t find_device(const char *id)
{
    nvmlDevice_t device;
    bool is_index = strlen(id) < 4 && !id[strspn(id, "0123456789")];
    if (is_index
            ? nvmlDeviceGetHandleByIndex((unsigned)strtoul(id, NULL, 10), &device)
            : nvmlDeviceGetHandleByUUID(id, &device) && nvmlDeviceGetHandleByPciBusId(id, &device))
        errx(EXIT_NOT_FOUND, "there is no device '%s'", id);
    return device;
}

static unsigned choose_devices(char *ids, facts *chosen)
{
    unsigned count = 0;
    if (ids) {
        for (char *id = strtok(ids, ", "); id && count < MAX_DEVICES; id = strtok(NULL, ", "))
            learn(find_device(id), &chosen[count++]);
        return count;
    }
    require(nvmlDeviceGetCount(&count));
    for (unsigned i = 0; i < count; i++) {
        nvmlDevice_t device;
        require(nvmlDeviceGetHandleByIndex(i, &device));
        learn(device, &chosen[i]);
    }
    return count;
}

static const field *find_field(const char *name)
{
    for (const field *f = fields; f < fields + HD_COUNT(fields); f++)
        if (!strcmp(f->name, name) || (f->alias && !strcmp(f->alias, name)))
            return f;
    errx(EXIT_BAD_ARGUMENT, "'%s' is not a field; --help-query-gpu lists them", name);
}

static void print_query(const facts *devices, unsigned count, char *query, char *format)
{
    bool header = true, units = true;
    for (char *word = format ? strtok(format, ", ") : NULL; word; word = strtok(NULL, ", ")) {
        if (!strcmp(word, "noheader"))
            header = false;
        else if (!strcmp(word, "nounits"))
            units = false;
        else if (strcmp(word, "csv") != 0)
            errx(EXIT_BAD_ARGUMENT, "--format takes csv, noheader and nounits, not '%s'", word);
    }
    const field *columns[MAX_COLUMNS];
    size_t width = 0;
    for (char *name = strtok(query, ", "); name && width < MAX_COLUMNS; name = strtok(NULL, ", "))
        columns[width++] = find_field(name);
    if (!width)
        errx(EXIT_BAD_ARGUMENT, "--query-gpu needs a field; --help-query-gpu lists them");

    for (size_t i = 0; header && i < width; i++) {
        fputs(columns[i]->name, stdout);
        if (columns[i]->unit)
            printf(" [%s]", columns[i]->unit);
        fputs(i + 1 < width ? ", " : "\n", stdout);
    }
    for (const facts *device = devices; device < devices + count; device++) {
        for (size_t i = 0; i < width; i++) {
            bool known = columns[i]->offset != UNMEASURED;
            fputs(known ? (const char *)device + columns[i]->offset : "[N/A]", stdout);
            if (known && units && columns[i]->unit)
                printf(" %s", columns[i]->unit);
            fputs(i + 1 < width ? ", " : "\n", stdout);
        }
    }
}

static void print_versions(void)
{
    char driver[NVML_SYSTEM_DRIVER_VERSION_BUFFER_SIZE];
    int cuda;
    require(nvmlSystemGetDriverVersion(driver, sizeof driver));
    require(nvmlSystemGetCudaDriverVersion(&cuda));
    printf("Heddle " PACKAGE_VERSION "    Driver Version: %s    CUDA Version: %d.%d\n", driver,
           NVML_CUDA_DRIVER_VERSION_MAJOR(cuda), NVML_CUDA_DRIVER_VERSION_MINOR(cuda));
}

static void print_table(const facts *devices, unsigned count)
{
    print_versions();
    printf("\n%3s  %-24s  %-16s  %10s  %s\n", "GPU", "Name", "Bus-Id", "Capability",
           "Memory-Usage");
    for (const facts *f = devices; f < devices + count; f++)
        printf("%3s  %-24s  %-16s  %10s  %sMiB / %sMiB\n", f->index, f->name, f->bus_id,
               f->capability, f->used, f->total);
}

int main(int argc, char **argv)
{
    static const struct option options[] = {
        {"list-gpus", no_argument, NULL, 'L'},       {"id", required_argument, NULL, 'i'},
        {"query-gpu", required_argument, NULL, 'Q'}, {"format", required_argument, NULL, 'F'},
        {"help-query-gpu", no_argument, NULL, 'H'},  {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'V'},         {0}};
    char *ids = NULL, *query = NULL, *format = NULL;
    bool list = false;
    require(nvmlInit());
    for (int code; (code = getopt_long(argc, argv, "Li:h", options, NULL)) != -1;) {
        switch (code) {
        case 'L': list = true; break;
        case 'i': ids = optarg; break;
        case 'Q': query = optarg; break;
        case 'F': format = optarg; break;
        case 'V': print_versions(); return 0;
        case 'h': fputs(usage, stdout); return 0;
        case 'H':
            for (const field *f = fields; f < fields + HD_COUNT(fields); f++)
                printf("%s%s\n", f->name, f->offset == UNMEASURED ? " (always [N/A])" : "");
            return 0;
        default: fputs(usage, stderr); return EXIT_BAD_ARGUMENT;
        }
    }
    if (optind < argc || (list && query) || (format && !query)) {
        fputs(usage, stderr);
        return EXIT_BAD_ARGUMENT;
    }

    static facts devices[MAX_DEVICES];
    unsigned count = choose_devices(ids, devices);
    if (query)
        print_query(devices, count, query, format);
    else if (list)
        for (const facts *f = devices; f < devices + count; f++)
            printf("GPU %s: %s (UUID: %s)\n", f->index, f->name, f->uuid);
    else
        print_table(devices, count);
    require(nvmlShutdown());
    return 0;
}
