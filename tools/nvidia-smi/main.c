/* Reads the command line, and prints what it asks for, once or in a loop. */
#include "tools/nvidia-smi/smi.h"

#include <ctype.h>
#include <err.h>
#include <getopt.h>
#include <locale.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_LOOP_MS = 5000, MAX_LOOP_NUMBER = 1000000000 };

static const char usage[] =
    "usage: nvidia-smi [-i ID,...] [-l [SECONDS] | -lms MILLISECONDS] [-f FILE] [WHAT]\n"
    "WHAT is a summary of Heddle's devices and their processes, or one of:\n"
    "  -L                        a line for each device\n"
    "  -q [-d SECTION,... | -x]  a full report, as text or XML\n"
    "  --query-gpu=FIELD,...     --format=csv[,noheader][,nounits]\n"
    "  --query-compute-apps=FIELD,... with the same --format\n"
    "  topo -m                   how devices are connected\n"
    "  nvlink -s                 their NVLinks, of which there are none\n"
    "  --version\n"
    "An ID is an index, a UUID or a PCI bus id. --help-query-gpu and --help-query-compute-apps\n"
    "list the fields. See heddle-smi(1).\n";

/* The options of the real tool that change a device. */
static const char *const settings[] = {"-ac",
                                       "-am",
                                       "-c",
                                       "-e",
                                       "-lgc",
                                       "-lmc",
                                       "-mig",
                                       "-p",
                                       "-pl",
                                       "-pm",
                                       "-r",
                                       "-rac",
                                       "-rgc",
                                       "-rmc",
                                       "--accounting-mode",
                                       "--applications-clocks",
                                       "--compute-mode",
                                       "--ecc-config",
                                       "--lock-gpu-clocks",
                                       "--lock-memory-clocks",
                                       "--multi-instance-gpu",
                                       "--reset-ecc-errors",
                                       "--power-limit",
                                       "--persistence-mode",
                                       "--gpu-reset",
                                       "--reset-applications-clocks",
                                       "--reset-gpu-clocks",
                                       "--reset-memory-clocks",
                                       "--auto-boost-default"};

/* Each is the code of the option that asks for it. */
typedef enum output {
    SUMMARY,
    LIST = 'L',
    REPORT = 'q',
    DEVICE_QUERY = 'G',
    PROCESS_QUERY = 'P',
    TOPOLOGY = 'm',
    LINKS = 's',
    VERSIONS = 'V'
} output;

typedef struct request {
    output what;
    const char *ids, *fields, *format, *sections, *file;
    bool is_xml;
    uint64_t loop_ms;
} request;

static _Noreturn void refuse_usage(void)
{
    fputs(usage, stderr);
    exit(HD_SMI_BAD_ARGUMENT);
}

static void refuse_settings(char **words)
{
    for (; *words; words++) {
        size_t length = strcspn(*words, "=");
        for (size_t i = 0; i < HD_COUNT(settings); i++)
            if (strlen(settings[i]) == length && !strncmp(*words, settings[i], length))
                errx(HD_SMI_NOT_SUPPORTED,
                     "%s is not supported: Heddle's devices have no settings to change",
                     settings[i]);
    }
}

/* The interval may be the next word, or be left out. */
static uint64_t read_interval(char **argv, uint64_t unit_ms)
{
    const char *text = optarg ? optarg + (*optarg == '=') : NULL;
    if (!text && argv[optind] && isdigit((unsigned char)*argv[optind]))
        text = argv[optind++];
    if (!text)
        return DEFAULT_LOOP_MS;
    char *end;
    unsigned long long number = strtoull(text, &end, 10);
    if (*end || !number || number > MAX_LOOP_NUMBER)
        errx(HD_SMI_BAD_ARGUMENT, "a loop's interval is a whole number from 1 to %d, not '%s'",
             MAX_LOOP_NUMBER, text);
    return number * unit_ms;
}

static void ask_for(request *r, output what)
{
    if (r->what != SUMMARY && r->what != what)
        refuse_usage();
    r->what = what;
    r->fields = optarg;
}

static void check_subcommand(output what, char **words)
{
    const char *needed = what == TOPOLOGY ? "topo" : what == LINKS ? "nvlink" : NULL;
    if (needed ? !words[0] || strcmp(words[0], needed) != 0 || words[1] : words[0] != NULL)
        refuse_usage();
}

static request read_request(int argc, char **argv)
{
    static const struct option options[] = {
        {"list-gpus", no_argument, NULL, LIST},
        {"query", no_argument, NULL, REPORT},
        {"query-gpu", required_argument, NULL, DEVICE_QUERY},
        {"query-compute-apps", required_argument, NULL, PROCESS_QUERY},
        {"matrix", no_argument, NULL, TOPOLOGY},
        {"status", no_argument, NULL, LINKS},
        {"version", no_argument, NULL, VERSIONS},
        {"id", required_argument, NULL, 'i'},
        {"format", required_argument, NULL, 'F'},
        {"display", required_argument, NULL, 'd'},
        {"xml-format", no_argument, NULL, 'x'},
        {"filename", required_argument, NULL, 'f'},
        {"loop", optional_argument, NULL, 'l'},
        {"loop-ms", optional_argument, NULL, 'M'},
        {"lms", optional_argument, NULL, 'M'},
        {"help", no_argument, NULL, 'h'},
        {"help-query-gpu", no_argument, NULL, 'H'},
        {"help-query-compute-apps", no_argument, NULL, 'A'},
        {0}};
    request r = {0};
    if (argc > 1 && *argv[1] != '-' && strcmp(argv[1], "topo") != 0 &&
        strcmp(argv[1], "nvlink") != 0)
        errx(HD_SMI_NOT_SUPPORTED, "'%s' is not supported; --help lists what is", argv[1]);
    for (int code;
         (code = getopt_long_only(argc, argv, "Lqamsi:d:xf:l::h", options, NULL)) != -1;) {
        switch (code) {
        case 'i': r.ids = optarg; break;
        case 'F': r.format = optarg; break;
        case 'd': r.sections = optarg; break;
        case 'x': r.is_xml = true; break;
        case 'f': r.file = optarg; break;
        case 'l': r.loop_ms = read_interval(argv, 1000); break;
        case 'M': r.loop_ms = read_interval(argv, 1); break;
        case 'h': fputs(usage, stdout); exit(0);
        case 'H':
        case 'A': hd_smi_print_fields(code == 'A'); exit(0);
        case 'a': ask_for(&r, REPORT); break; /* its old name */
        case '?': refuse_usage();
        default: ask_for(&r, (output)code);
        }
    }
    check_subcommand(r.what, argv + optind);
    if ((r.format && !r.fields) || ((r.sections || r.is_xml) && r.what != REPORT) ||
        (r.sections && r.is_xml))
        refuse_usage();
    return r;
}

static void print(const request *r, const hd_smi_devices *devices, bool is_first)
{
    switch (r->what) {
    case SUMMARY: hd_smi_print_summary(devices); break;
    case LIST: hd_smi_print_list(devices); break;
    case TOPOLOGY: hd_smi_print_topology(devices); break;
    case VERSIONS: hd_smi_print_versions(devices); break;
    case LINKS: warnx("Heddle's devices have no NVLinks"); break;
    case DEVICE_QUERY:
    case PROCESS_QUERY:
        hd_smi_print_query(devices, r->what == PROCESS_QUERY, r->fields, r->format, is_first);
        break;
    case REPORT:
        if (r->is_xml)
            hd_smi_print_xml(devices);
        else
            hd_smi_print_report(devices, r->sections);
        break;
    }
}

/* An interrupt is the usual way to end a loop, so it is no failure, and cuts no output short. */
static bool wait_for_next_round(uint64_t interval_ms, const sigset_t *interrupts)
{
    const struct timespec interval = {.tv_sec = (time_t)(interval_ms / 1000),
                                      .tv_nsec = (long)(interval_ms % 1000) * 1000000};
    return sigtimedwait(interrupts, NULL, &interval) < 0;
}

int main(int argc, char **argv)
{
    static hd_smi_devices devices;
    setlocale(LC_CTYPE, "C.UTF-8");
    refuse_settings(argv + 1);
    const request r = read_request(argc, argv);
    hd_smi_require(nvmlInit());
    hd_smi_choose(&devices, r.ids);
    if (r.file && !freopen(r.file, "w", stdout))
        err(HD_SMI_BAD_ARGUMENT, "cannot write '%s'", r.file);

    sigset_t interrupts;
    sigemptyset(&interrupts);
    if (r.loop_ms)
        sigaddset(&interrupts, SIGINT);
    sigprocmask(SIG_BLOCK, &interrupts, NULL);
    bool is_first = true;
    do {
        hd_smi_refresh(&devices);
        print(&r, &devices, is_first);
        if (fflush(stdout) != 0 || ferror(stdout))
            err(HD_SMI_OTHER_ERROR, "cannot write the output");
        is_first = false;
    } while (r.loop_ms && wait_for_next_round(r.loop_ms, &interrupts));
    hd_smi_require(nvmlShutdown());
    return 0;
}
