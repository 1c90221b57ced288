/* heddle check: prints sim's findings as they come, folds repeats across processes, and sums up. */
#include "tools/heddle/clients.h"
#include "tools/heddle/command.h"
#include "tools/heddle/watch.h"

#include <stdlib.h>
#include <string.h>

static json_t *findings;  /* in the order found */
static json_t *by_lines;  /* the same, by kind and lines */
static json_t *by_source; /* {finding, count} for each process's id for one */
static bool lacks_device_lines, lacks_host_lines;

static void resolve(json_t *object, const char *key)
{
    json_t *place = hd_resolve_stack(json_object_get(object, key));
    if (place)
        json_object_set_new(object, key, place);
}

static void resolve_party(json_t *party)
{
    json_t *place = hd_resolve_stack(json_object_get(party, "stack"));
    if (place)
        json_object_update_new(party, place);
    json_object_del(party, "stack");
    hd_demangle_member(party, "kernel");
}

static char *place_text(const json_t *place)
{
    if (json_object_get(place, "file"))
        return hd_format("%s:%lld", hd_short_path(hd_text_of(place, "file")),
                         (long long)hd_integer_of(place, "line"));
    if (json_object_get(place, "ptx_line")) {
        lacks_device_lines = true;
        return hd_format("PTX:%lld", (long long)hd_integer_of(place, "ptx_line"));
    }
    if (!json_object_get(place, "object"))
        return hd_format("unknown:0");
    lacks_host_lines = true;
    return hd_format("%s:%s", hd_short_path(hd_text_of(place, "object")),
                     hd_text_of(place, "address"));
}

static void print_place(FILE *out, const char *before, const json_t *place)
{
    char *text = place_text(place);
    fputs(before, out);
    hd_print_plain(out, text);
    free(text);
}

static void print_coordinates(FILE *out, const json_t *party, const char *key)
{
    json_int_t x, y, z;
    if (!json_unpack(json_object_get(party, key), "[I, I, I]", &x, &y, &z))
        fprintf(out, ", %s (%lld,%lld,%lld)", key, x, y, z);
}

static void print_actor(FILE *out, const json_t *party)
{
    const bool on_device = json_object_get(party, "kernel");
    fputs(on_device                            ? "in "
          : json_object_get(party, "function") ? "in host function "
                                               : "on the host",
          out);
    hd_print_plain(out, hd_text_of(party, on_device ? "kernel" : "function"));
    print_coordinates(out, party, "block");
    print_coordinates(out, party, "thread");
}

static void print_allocation(FILE *out, const json_t *allocation)
{
    fputs("    allocation: ", out);
    if (json_object_get(allocation, "name")) {
        hd_print_plain(out, hd_text_of(allocation, "name"));
        fputs(", ", out);
    }
    fprintf(out, "%lld bytes of %s memory at %s", (long long)hd_integer_of(allocation, "bytes"),
            hd_text_of(allocation, "memory"), hd_text_of(allocation, "address"));
    if (json_object_get(allocation, "allocated_at"))
        print_place(out, ", allocated at ", json_object_get(allocation, "allocated_at"));
    if (json_object_get(allocation, "freed_at"))
        print_place(out, ", freed at ", json_object_get(allocation, "freed_at"));
    fputc('\n', out);
}

static void print_shared_memory(FILE *out, const json_t *finding)
{
    json_int_t x, y, z;
    const bool has_block =
        !json_unpack(json_object_get(finding, "shared_block"), "[I, I, I]", &x, &y, &z);
    const bool has_name = json_object_get(finding, "shared_variable");
    if (!has_block && !has_name)
        return;
    fputs(has_name ? "    allocation: shared variable " : "    allocation: shared memory", out);
    hd_print_plain(out, hd_text_of(finding, "shared_variable"));
    if (has_block)
        fprintf(out, " of block (%lld,%lld,%lld)", x, y, z);
    fputc('\n', out);
}

/* In one write, so that the program's own output does not break it up. */
static void print_finding(const json_t *finding)
{
    const json_t *other = json_object_get(finding, "other");
    char *text;
    size_t length;
    FILE *out = hd_checked(open_memstream(&text, &length));
    print_place(out, "", finding);
    fprintf(out, ": %s: ", hd_text_of(finding, "kind"));
    hd_print_plain(out, hd_text_of(finding, "message"));
    fputs(strcmp(hd_text_of(finding, "severity"), "warning") ? "\n    " : " (warning)\n    ", out);
    print_actor(out, finding);
    fputc('\n', out);
    if (json_object_get(finding, "allocation"))
        print_allocation(out, json_object_get(finding, "allocation"));
    print_shared_memory(out, finding);
    if (other) {
        fprintf(out, "    other access: %s", hd_text_of(other, "action"));
        print_place(out, " at ", other);
        fputc(' ', out);
        print_actor(out, other);
        fputc('\n', out);
    }
    fclose(out);
    fwrite(hd_checked(text), 1, length, stderr);
    free(text);
}

/* The culprit's members become the finding's own. */
static json_t *finding_from(json_t *record)
{
    json_t *finding =
        hd_checked(json_pack("{s:O, s:O, s:O, s:i}", "kind", json_object_get(record, "kind"),
                             "severity", json_object_get(record, "severity"), "message",
                             json_object_get(record, "message"), "count", 0));
    json_t *allocation = json_object_get(record, "allocation");
    resolve_party(json_object_get(record, "culprit"));
    resolve_party(json_object_get(record, "other"));
    json_object_update(finding, json_object_get(record, "culprit"));
    if (json_object_get(allocation, "name"))
        json_object_del(allocation,
                        "allocated_at"); /* a variable's is where its module was loaded */
    hd_demangle_member(allocation, "name");
    hd_demangle_member(record, "shared_variable");
    resolve(allocation, "allocated_at");
    resolve(allocation, "freed_at");
    static const char *const kept[] = {"allocation", "shared_variable", "shared_block", "other"};
    for (size_t i = 0; i < HD_COUNT(kept); i++)
        if (json_object_get(record, kept[i]))
            json_object_set(finding, kept[i], json_object_get(record, kept[i]));
    return finding;
}

static json_t *add_finding(json_t *record)
{
    json_t *finding = finding_from(record);
    char *first = place_text(finding), *second = place_text(json_object_get(finding, "other"));
    const bool swap = strcmp(first, second) > 0;
    char *key =
        hd_format("%s %s %s %s %s", hd_text_of(finding, "kind"), hd_text_of(finding, "severity"),
                  swap ? second : first, swap ? first : second,
                  json_object_get(finding, "file") ? "" : hd_text_of(finding, "kernel"));
    if (!json_object_get(by_lines, key)) {
        json_object_set_nocheck(by_lines, key, finding);
        json_array_append(findings, finding);
        print_finding(finding);
    }
    json_decref(finding);
    finding = json_object_get(by_lines, key);
    free(first);
    free(second);
    free(key);
    return finding;
}

static void take(json_t *record, const char *type)
{
    const bool is_new = !strcmp(type, "finding");
    char *key = hd_format("%lld %lld", (long long)hd_integer_of(record, "serial"),
                          (long long)hd_integer_of(record, "id"));
    if (is_new)
        json_object_set_new(by_source, key,
                            json_pack("{s:O, s:i}", "finding", add_finding(record), "count", 0));
    json_t *source = json_object_get(by_source, key), *finding = json_object_get(source, "finding");
    const int64_t count = is_new ? 1 : hd_integer_of(record, "count");
    json_integer_set(json_object_get(finding, "count"),
                     hd_integer_of(finding, "count") + count - hd_integer_of(source, "count"));
    json_integer_set(json_object_get(source, "count"), count);
    free(key);
}

static int64_t count_findings(const char *severity)
{
    int64_t count = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        count += !strcmp(hd_text_of(json_array_get(findings, i), "severity"), severity);
    return count;
}

static void sum_up(int64_t errors, int64_t warnings)
{
    int64_t repeats = 0;
    for (size_t i = 0; i < json_array_size(findings); i++)
        repeats += hd_integer_of(json_array_get(findings, i), "count") - 1;
    if (lacks_device_lines)
        hd_complain("for source lines in kernels, give nvcc -lineinfo");
    if (lacks_host_lines)
        hd_complain("for source lines in host code, compile with -g");
    char *folded =
        repeats ? hd_format(" (%lld repeat%s folded)", (long long)repeats, repeats == 1 ? "" : "s")
                : NULL;
    hd_complain("%lld error%s, %lld warning%s%s", (long long)errors, errors == 1 ? "" : "s",
                (long long)warnings, warnings == 1 ? "" : "s", folded ? folded : "");
    free(folded);
}

int hd_command_check(int argc, char **argv)
{
    hd_watch watch = {.tool = "check", .take = take};
    const char *json_path = NULL, *strict = NULL, *strict_host = NULL;
    const hd_option options[] = {
        {"json", "FILE", "also write the findings there, as JSON", &json_path, NULL},
        {"kernel", "REGEX", "check only the kernels that match; the rest run on cpu", &watch.kernel,
         NULL},
        {"seed", "N", "shuffle blocks, warps and streams, the same way for the same N", &watch.seed,
         NULL},
        {"strict", NULL, "let warnings fail the run too", &strict, NULL},
        {"strict-host", NULL, "also find host code that dereferences a device pointer",
         &strict_host, NULL},
        {0}};
    char **command = hd_parse_options(argc, argv, options, HD_OPTIONS_DEVICES | HD_OPTIONS_COMMAND);
    if (strict_host && watch.kernel)
        hd_fail_usage("--strict-host cannot be used with --kernel");
    if (!command[0])
        hd_fail_usage("which command should run?");
    FILE *json = hd_open_output(json_path);
    findings = hd_checked(json_array());
    by_lines = hd_checked(json_object());
    by_source = hd_checked(json_object());
    watch.options = hd_checked(json_pack("{s:b}", "strict_host", strict_host != NULL));

    hd_expose_clients_allocations();
    const int status = hd_watch_command(&watch, command);
    const int64_t errors = count_findings("error"), warnings = count_findings("warning");
    if (errors || warnings)
        sum_up(errors, warnings);
    json_t *report = hd_checked(json_pack("{s:o, s:i, s:I, s:I, s:b, s:O}", "command",
                                          hd_json_command(command), "exit_status", status, "errors",
                                          (json_int_t)errors, "warnings", (json_int_t)warnings,
                                          "complete", !watch.incomplete, "findings", findings));
    if (json)
        hd_write_json(json, json_path, report);
    json_decref(report);
    json_decref(watch.options);
    return errors || (strict && warnings) || watch.incomplete ? HD_EXIT_FAILED : status;
}
