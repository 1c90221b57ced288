/* Option parsing and --help, from tables. */
#include "tools/heddle/command.h"
#include "util/settings.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_OPTIONS = 32, FIRST_OPTION_CODE = 256 };

struct hd_command_options hd_command_options;

static const struct {
    unsigned group;
    hd_option option;
} shared_options[] = {
    {HD_OPTIONS_DEVICES,
     {"devices", "LIST", "a count, or models such as sm_80,sm_75:memory=2G", NULL,
      "HEDDLE_DEVICES"}},
    {HD_OPTIONS_DEVICES, {"threads", "N", "the number of workers", NULL, "HEDDLE_THREADS"}},
    {HD_OPTIONS_DRIVER,
     {"driver", "NAME", "the back end: cpu, sim or a shared object's path", NULL, "HEDDLE_DRIVER"}},
    {HD_OPTIONS_DRIVER,
     {"jit", "MODE", "when kernels are compiled: auto, always or never", NULL, "HEDDLE_JIT"}},
    {HD_OPTIONS_COMMAND,
     {"compiler", "NAME", "what a build gets as nvcc: auto, nvcc or heddle-cc",
      &hd_command_options.compiler, NULL}},
    {HD_OPTIONS_COMMAND,
     {"force", NULL, "run a program that looks unable to use Heddle", &hd_command_options.force,
      NULL}},
};

typedef struct option_list {
    const hd_option *items[MAX_OPTIONS];
    size_t count;
} option_list;

static void add_option(option_list *list, const hd_option *option)
{
    assert(list->count < MAX_OPTIONS);
    list->items[list->count++] = option;
}

static void print_help(const option_list *list)
{
    const hd_command *command = hd_current_command;
    printf("usage: heddle %s [OPTIONS]%s%s\n\n%c%s.\n\nOptions:\n", command->name,
           *command->operands ? " " : "", command->operands,
           toupper((unsigned char)command->summary[0]), command->summary + 1);
    for (size_t i = 0; i < list->count; i++) {
        const hd_option *option = list->items[i];
        char *form =
            hd_format("--%s %s", option->name, option->value_name ? option->value_name : "");
        printf("  %-20s %s\n", form, option->help);
        free(form);
    }
    printf("  %-20s %s\n", "--help", "print this");
}

static void apply_option(const hd_option *option, const char *value)
{
    if (option->variable)
        hd_set_variable(option->variable, value ? value : "1");
    else
        *option->value = value ? value : option->name;
}

/* The command would meet these mistakes only at its first CUDA call, and might hide the message. */
static void check_settings(void)
{
    const hd_settings *settings = hd_settings_read_at_start();
    if (*settings->error)
        hd_fail_usage("%s", settings->error);
    hd_devices_architecture();
}

char **hd_parse_options(int argc, char **argv, const hd_option *options, unsigned shared)
{
    option_list list = {0};
    for (; options && options->name; options++)
        add_option(&list, options);
    for (size_t i = 0; i < HD_COUNT(shared_options); i++)
        if (shared & shared_options[i].group)
            add_option(&list, &shared_options[i].option);

    struct option table[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    for (size_t i = 0; i < list.count; i++)
        table[i + 1] = (struct option){list.items[i]->name,
                                       list.items[i]->value_name ? required_argument : no_argument,
                                       NULL, FIRST_OPTION_CODE + (int)i};

    const char *short_options = shared & HD_OPTIONS_COMMAND ? "+:h" : ":h";
    for (int code; (code = getopt_long(argc, argv, short_options, table, NULL)) != -1;) {
        if (code >= FIRST_OPTION_CODE) {
            apply_option(list.items[code - FIRST_OPTION_CODE], optarg);
        } else if (code == 'h') {
            print_help(&list);
            exit(0);
        } else if (code == ':') {
            hd_fail_usage("%s needs a value", argv[optind - 1]);
        } else if (optopt >= FIRST_OPTION_CODE) {
            hd_fail_usage("--%s takes no value", list.items[optopt - FIRST_OPTION_CODE]->name);
        } else if (optopt) {
            hd_fail_usage("unknown option -%c", optopt);
        } else {
            hd_fail_usage("unknown option %s", argv[optind - 1]);
        }
    }
    if (optind < argc && !*hd_current_command->operands)
        hd_fail_usage("unexpected argument '%s'", argv[optind]);
    if (shared & HD_OPTIONS_DEVICES)
        check_settings();
    return argv + optind;
}

uint64_t hd_parse_number(const char *option, const char *text, uint64_t least, uint64_t most)
{
    char *end;
    errno = 0;
    uint64_t value = strtoull(text, &end, 10);
    if (!isdigit((unsigned char)*text) || *end || errno || value < least || value > most)
        hd_fail_usage("--%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", option,
                      least, most, text);
    return value;
}
