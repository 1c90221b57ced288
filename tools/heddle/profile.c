/* heddle profile: runs a command on sim, and writes what was asked for. */
#include "tools/heddle/profile.h"

#include "tools/heddle/command.h"
#include "util/system.h"

#include <stdlib.h>

#define MOST_CYCLES 1000000

static struct {
    const char *key, *option, *text;
    uint32_t fallback;
} parameters[] = {
#define HD_PARAMETER(name, option, unit, fallback, help) {#name, option, NULL, fallback},
#include "drivers/sim/profile/parameters.def"
#undef HD_PARAMETER
};

enum {
#define HD_PARAMETER(name, option, unit, fallback, help) POSITION_OF_##name,
#include "drivers/sim/profile/parameters.def"
#undef HD_PARAMETER
};

static json_t *chosen_parameters(void)
{
    json_t *chosen = hd_checked(json_object());
    for (size_t i = 0; i < HD_COUNT(parameters); i++) {
        const uint64_t value =
            parameters[i].text
                ? hd_parse_number(parameters[i].option, parameters[i].text, 1, MOST_CYCLES)
                : parameters[i].fallback;
        json_object_set_new(chosen, parameters[i].key, json_integer((json_int_t)value));
    }
    return chosen;
}

int hd_command_profile(int argc, char **argv)
{
    hd_watch watch = {.tool = "profile", .take = hd_profile_take};
    const char *json_path = NULL, *trace_path = NULL, *html_path = NULL;
    const hd_option options[] = {
        {"json", "FILE", "write every count there, as JSON", &json_path, NULL},
        {"trace", "FILE", "write a timeline there, which Perfetto opens", &trace_path, NULL},
        {"html", "FILE", "write a page there, with the source shaded by cost", &html_path, NULL},
        {"kernel", "REGEX", "profile only the kernels that match; the rest run on cpu",
         &watch.kernel, NULL},
#define HD_PARAMETER(name, option, unit, fallback, help) \
    {option, unit, help " (" #fallback ")", &parameters[POSITION_OF_##name].text, NULL},
#include "drivers/sim/profile/parameters.def"
#undef HD_PARAMETER
        {0}};
    char **command = hd_parse_options(argc, argv, options, HD_OPTIONS_DEVICES | HD_OPTIONS_COMMAND);
    if (!command[0])
        hd_fail_usage("which command should run?");
    watch.options = chosen_parameters();
    FILE *json = hd_open_output(json_path), *trace = hd_open_output(trace_path),
         *html = hd_open_output(html_path);

    char *receiver = hd_format("%s/lib/heddle/heddle-sim.so", hd_install_prefix());
    hd_set_variable("NVTX_INJECTION64_PATH", receiver);
    free(receiver);

    const int status = hd_watch_command(&watch, command);
    json_t *report =
        hd_checked(json_pack("{s:o, s:i, s:b, s:{s:s, s:o}}", "command", hd_json_command(command),
                             "exit_status", status, "complete", !watch.incomplete, "timing_model",
                             "note", HD_MODEL_NOTE, "parameters", watch.options));
    json_object_update_new(report, hd_profile_report());
    if (watch.processes)
        hd_profile_print_summary(stderr, report);
    if (json)
        hd_write_json(json, json_path, report);
    if (trace) {
        json_t *events = hd_profile_trace(report);
        hd_write_json(trace, trace_path, events);
        json_decref(events);
    }
    if (html) {
        hd_profile_write_html(html, report);
        hd_close_output(html, html_path);
    }
    json_decref(report);
    return watch.incomplete ? HD_EXIT_FAILED : status;
}
