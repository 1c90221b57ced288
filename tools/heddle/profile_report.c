/* Makes one report of the records from every process. Kernels of the same name are added together.
 */
#include "tools/heddle/profile.h"

#include "tools/heddle/command.h"
#include "tools/heddle/occupancy.h"

#include <stdlib.h>
#include <string.h>

#define COSTLIEST_LINES 10
/* Later launches and timeline items still count in their kernels' totals. */
#define MOST_LAUNCHES 20000
#define MOST_TIMELINE_ITEMS 200000

static const char *const counter_names[] = {
#define HD_COUNTER(NAME, name) #name,
#include "drivers/sim/profile/counters.def"
#undef HD_COUNTER
};

const hd_stall_name hd_stall_names[] = {
#define HD_STALL(NAME, name, text) {#name, text},
#include "drivers/sim/profile/stalls.def"
#undef HD_STALL
    {NULL, NULL}};

static json_t *launches, *timeline, *managed, *ranges;
static json_t *kernels; /* by mangled name */
static json_t *omitted;
static json_t *totals;      /* the latest kernel record for each process and id */
static json_t *open_ranges; /* by process and id */

static void start(void)
{
    if (launches)
        return;
    launches = hd_checked(json_array());
    timeline = hd_checked(json_array());
    managed = hd_checked(json_array());
    ranges = hd_checked(json_array());
    totals = hd_checked(json_object());
    kernels = hd_checked(json_object());
    omitted = hd_checked(json_pack("{s:i, s:i, s:i}", "launches", 0, "timeline", 0, "ranges", 0));
    open_ranges = hd_checked(json_object());
}

static void add_to(json_t *object, const char *key, int64_t amount)
{
    json_object_set_new(object, key, json_integer(hd_integer_of(object, key) + amount));
}

/* The member of that name, which is made as an empty object if need be. */
static json_t *member(json_t *object, const char *key)
{
    if (!json_object_get(object, key))
        json_object_set_new_nocheck(object, key, hd_checked(json_object()));
    return json_object_get(object, key);
}

static void add_counts(json_t *counts, const json_t *numbers)
{
    for (size_t i = 0; i < HD_COUNT(counter_names); i++) {
        const int64_t number = json_integer_value(json_array_get(numbers, i)),
                      sum = hd_integer_of(counts, counter_names[i]);
        const bool is_maximum = i + 1 == HD_COUNT(counter_names);
        add_to(counts, counter_names[i], is_maximum ? HD_MAX(number - sum, 0) : number);
    }
    const double slots = (double)hd_integer_of(counts, "instructions") * HD_WARP_SIZE;
    json_object_set_new(counts, "lane_efficiency",
                        json_real(slots > 0 ? hd_real_of(counts, "lane_instructions") / slots : 1));
}

static void add_stalls(json_t *stalls, const json_t *numbers)
{
    for (size_t i = 0; hd_stall_names[i].key; i++)
        add_to(stalls, hd_stall_names[i].key, json_integer_value(json_array_get(numbers, i)));
}

static int64_t product_of(const json_t *shape)
{
    int64_t product = 1;
    HD_FOR_ELEMENTS (extent, shape)
        product *= json_integer_value(extent);
    return product;
}

static json_t *launch_occupancy(const json_t *launch)
{
    const hd_model *model = hd_model_find(hd_text_of(launch, "model"));
    if (!model)
        hd_fail("sim reported an unknown device model");
    const hd_block_needs needs = {.threads = (uint32_t)product_of(json_object_get(launch, "block")),
                                  .registers = (uint32_t)hd_integer_of(launch, "registers"),
                                  .shared_bytes = (uint64_t)hd_integer_of(launch, "shared_bytes"),
                                  .carveout = -1};
    json_t *occupancy = hd_occupancy_json(model, &needs);
    const int64_t live = hd_integer_of(launch, "live_registers"),
                  budget = hd_integer_of(launch, "register_budget");
    json_object_update_new(
        occupancy, json_pack("{s:I, s:I, s:I, s:I, s:I}", "live_registers", (json_int_t)live,
                             "register_budget", (json_int_t)budget, "spilled_registers",
                             (json_int_t)HD_MAX(live - budget, 0), "grid_blocks",
                             (json_int_t)product_of(json_object_get(launch, "grid")), "sms",
                             (json_int_t)hd_integer_of(launch, "sms")));
    return occupancy;
}

/* Gives a launch's numbers their names, and adds them to its kernel's. */
static void digest_launch(json_t *launch, json_t *kernel)
{
    json_t *counts = hd_checked(json_object()), *stalls = hd_checked(json_object()),
           *occupancy = launch_occupancy(launch);
    add_counts(counts, json_object_get(launch, "counts"));
    add_stalls(stalls, json_object_get(launch, "stalls"));
    if (!json_object_get(kernel, "name")) {
        json_object_set(kernel, "name", json_object_get(launch, "kernel"));
        json_object_set(kernel, "mangled_name", json_object_get(launch, "kernel"));
        hd_demangle_member(kernel, "name");
    }
    add_to(kernel, "launches", 1);
    add_to(kernel, "cycles", hd_integer_of(launch, "cycles"));
    add_counts(member(kernel, "counts"), json_object_get(launch, "counts"));
    add_stalls(member(kernel, "stalls"), json_object_get(launch, "stalls"));
    if (hd_integer_of(launch, "cycles") >= hd_integer_of(kernel, "longest_launch_cycles")) {
        json_object_set(kernel, "longest_launch_cycles", json_object_get(launch, "cycles"));
        json_object_set(kernel, "occupancy", occupancy);
    }
    static const char *const moved[] = {
        "registers", "live_registers", "register_budget", "shared_bytes", "sms", "model"};
    for (size_t i = 0; i < HD_COUNT(moved); i++)
        json_object_del(launch, moved[i]);
    json_object_update_new(launch, json_pack("{s:O, s:o, s:o, s:o}", "kernel",
                                             json_object_get(kernel, "name"), "counts", counts,
                                             "stalls", stalls, "occupancy", occupancy));
}

static void keep(json_t *list, const char *name, size_t limit, json_t *record)
{
    if (json_array_size(list) < limit)
        json_array_append(list, record);
    else
        add_to(omitted, name, 1);
}

void hd_profile_take(json_t *record, const char *type)
{
    start();
    char *key = hd_format("%lld %lld", (long long)hd_integer_of(record, "serial"),
                          (long long)hd_integer_of(record, "id"));
    if (!strcmp(type, "kernel")) {
        json_object_set(totals, key, record);
    } else if (!strcmp(type, "launch")) {
        digest_launch(record, member(kernels, hd_text_of(record, "kernel")));
        keep(launches, "launches", MOST_LAUNCHES, record);
    } else if (!strcmp(type, "command")) {
        keep(timeline, "timeline", MOST_TIMELINE_ITEMS, record);
    } else if (!strcmp(type, "range_begin")) {
        json_object_set(open_ranges, key, record);
        keep(ranges, "ranges", MOST_TIMELINE_ITEMS, record);
    } else if (!strcmp(type, "range_end")) {
        json_object_set(json_object_get(open_ranges, key), "closed",
                        json_object_get(record, "queued"));
        json_object_del(open_ranges, key);
    } else {
        json_array_append(managed, record);
    }
    json_object_del(record, "serial");
    json_object_del(record, "type");
    free(key);
}

static void digest_lines(const json_t *record, json_t *kernel)
{
    HD_FOR_ELEMENTS (line, json_object_get(record, "lines")) {
        char *place =
            hd_format("%s:%lld", hd_text_of(line, "file"), (long long)hd_integer_of(line, "line"));
        json_t *sum = member(member(kernel, "lines"), place);
        member(sum, "counts");
        json_object_update_missing(sum, line);
        add_counts(json_object_get(sum, "counts"), json_object_get(line, "counts"));
        free(place);
    }
}

static int by_place(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    const int files = strcmp(hd_text_of(a, "file"), hd_text_of(b, "file"));
    return files ? files : (int)(hd_integer_of(a, "line") - hd_integer_of(b, "line"));
}

static int by_cost(const void *left, const void *right)
{
    const double a = hd_real_of(*(json_t *const *)left, "share"),
                 b = hd_real_of(*(json_t *const *)right, "share");
    return a != b ? (a < b) - (a > b) : by_place(left, right);
}

/* An array of an object's first `limit` values in that order. */
static json_t *sorted_values(json_t *object, int (*compare)(const void *, const void *),
                             size_t limit)
{
    json_t **values = (json_t **)hd_checked(calloc(json_object_size(object) + 1, sizeof *values));
    json_t *array = hd_checked(json_array());
    size_t count = 0;
    for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
        values[count++] = json_object_iter_value(at);
    qsort((void *)values, count, sizeof *values, compare);
    for (size_t i = 0; i < HD_MIN(count, limit); i++)
        json_array_append(array, values[i]);
    free((void *)values);
    return array;
}

/* A line's share of all modelled time is its share of its kernel's SM cycles, times the kernel's.
 */
static void rate_kernel(json_t *kernel, double all_cycles, json_t *all_lines)
{
    const double share = hd_real_of(kernel, "cycles") / HD_MAX(all_cycles, 1);
    const double sm_cycles = hd_real_of(json_object_get(kernel, "counts"), "sm_cycles");
    json_t *lines = sorted_values(member(kernel, "lines"), by_place, SIZE_MAX);
    json_object_set_new(kernel, "share", json_real(share));
    json_object_set_new(kernel, "advice", hd_advise_on_kernel(kernel));
    json_object_set_new(kernel, "lines", lines);
    HD_FOR_ELEMENTS (line, lines) {
        const json_t *counts = json_object_get(line, "counts");
        json_object_set_new(
            line, "share",
            json_real(share * hd_real_of(counts, "sm_cycles") / HD_MAX(sm_cycles, 1)));
        json_object_set_new(line, "advice", hd_advise_on_line(counts));
        char *key = hd_format("%zu", json_object_size(all_lines));
        json_t *named = member(all_lines, key);
        json_object_set(named, "kernel", json_object_get(kernel, "name"));
        json_object_update(named, line);
        free(key);
    }
}

json_t *hd_profile_report(void)
{
    start();
    json_t *all_lines = hd_checked(json_object());
    double all_cycles = 0;
    for (void *at = json_object_iter(kernels); at; at = json_object_iter_next(kernels, at))
        all_cycles += hd_real_of(json_object_iter_value(at), "cycles");
    for (void *at = json_object_iter(totals); at; at = json_object_iter_next(totals, at)) {
        const json_t *record = json_object_iter_value(at);
        json_t *kernel = json_object_get(kernels, hd_text_of(record, "name"));
        if (kernel)
            digest_lines(record, kernel);
    }
    for (void *at = json_object_iter(kernels); at; at = json_object_iter_next(kernels, at))
        rate_kernel(json_object_iter_value(at), all_cycles, all_lines);
    hd_place_ranges(ranges, timeline);
    HD_FOR_ELEMENTS (command, timeline) {
        hd_demangle_member(command, "name");
        json_object_del(command, "queued");
    }
    HD_FOR_ELEMENTS (allocation, managed)
        json_object_set_new(allocation, "allocated_at",
                            hd_resolve_stack(json_object_get(allocation, "allocated_at")));

    json_t *report = hd_checked(
        json_pack("{s:I, s:o, s:o, s:O, s:O, s:O, s:O, s:O}", "cycles", (json_int_t)all_cycles,
                  "costliest_lines", sorted_values(all_lines, by_cost, COSTLIEST_LINES), "kernels",
                  sorted_values(kernels, by_cost, SIZE_MAX), "launches", launches, "managed",
                  managed, "timeline", timeline, "ranges", ranges, "omitted", omitted));
    json_decref(all_lines);
    return report;
}
