/* The timeline in the Trace Event format: a device is a process there, and a stream a thread. */
#include "tools/heddle/profile.h"

#include "tools/heddle/command.h"

#include <stdlib.h>

typedef struct tracer {
    json_t *events;
    json_t *numbers; /* of the tracks and their groups, by name */
    bool several_processes;
} tracer;

/* Takes over `name`. A group's own `group` is 0. */
static int64_t number_of(tracer *t, int64_t group, char *name)
{
    char *key = hd_format("%lld %s", (long long)group, name);
    if (!json_object_get(t->numbers, key)) {
        const json_int_t number = (json_int_t)json_object_size(t->numbers) + 1;
        json_object_set_new(t->numbers, key, json_integer(number));
        json_array_append_new(t->events, json_pack("{s:s, s:s, s:I, s:I, s:{s:s}}", "ph", "M",
                                                   "name", group ? "thread_name" : "process_name",
                                                   "pid", group ? (json_int_t)group : number, "tid",
                                                   number, "args", "name", name));
    }
    const int64_t number = hd_integer_of(t->numbers, key);
    free(key);
    free(name);
    return number;
}

static int64_t group_of(tracer *t, const json_t *item, const char *name)
{
    return number_of(t, 0,
                     t->several_processes ? hd_format("%s of process %lld", name,
                                                      (long long)hd_integer_of(item, "process"))
                                          : hd_format("%s", name));
}

static void add_slice(tracer *t, const json_t *item, const char *category, int64_t group,
                      int64_t track, json_t *arguments)
{
    const double start = hd_real_of(item, "start_ns"), end = hd_real_of(item, "end_ns");
    json_array_append_new(
        t->events,
        hd_checked(json_pack("{s:s, s:s, s:s, s:I, s:I, s:f, s:f, s:o*}", "ph", "X", "name",
                             hd_text_of(item, "name"), "cat", category, "pid", (json_int_t)group,
                             "tid", (json_int_t)track, "ts", start / 1000, "dur",
                             (end - start) / 1000, "args", arguments)));
}

static char *launch_key(const json_t *item)
{
    return hd_format("%lld %lld", (long long)hd_integer_of(item, "process"),
                     (long long)hd_integer_of(item, "id"));
}

static json_t *arguments_of(const json_t *command, const json_t *launches)
{
    char *key = launch_key(command);
    const json_t *launch = json_object_get(launches, key);
    free(key);
    if (!launch)
        return json_pack("{s:O}", "bytes", json_object_get(command, "bytes"));
    return json_pack("{s:O, s:O, s:O, s:O}", "grid", json_object_get(launch, "grid"), "block",
                     json_object_get(launch, "block"), "modelled cycles",
                     json_object_get(launch, "cycles"), "occupancy",
                     json_object_get(json_object_get(launch, "occupancy"), "occupancy"));
}

json_t *hd_profile_trace(const json_t *report)
{
    const json_t *timeline = json_object_get(report, "timeline");
    tracer t = {hd_checked(json_array()), hd_checked(json_object()), false};
    json_t *launches = hd_checked(json_object());
    HD_FOR_ELEMENTS (launch, json_object_get(report, "launches")) {
        char *key = launch_key(launch);
        json_object_set(launches, key, launch);
        free(key);
    }
    HD_FOR_ELEMENTS (command, timeline)
        t.several_processes |= hd_integer_of(command, "process") !=
                               hd_integer_of(json_array_get(timeline, 0), "process");
    HD_FOR_ELEMENTS (command, timeline) {
        char *device = hd_format("device %lld", (long long)hd_integer_of(command, "device"));
        const int64_t group = group_of(&t, command, device);
        const int64_t track = number_of(
            &t, group, hd_format("stream %lld", (long long)hd_integer_of(command, "stream")));
        add_slice(&t, command, hd_text_of(command, "kind"), group, track,
                  arguments_of(command, launches));
        free(device);
    }
    HD_FOR_ELEMENTS (range, json_object_get(report, "ranges")) {
        const int64_t group = group_of(&t, range, "host");
        add_slice(&t, range, "range", group, number_of(&t, group, hd_format("ranges")), NULL);
    }
    json_decref(launches);
    json_decref(t.numbers);
    return hd_checked(json_pack("{s:o, s:s, s:{s:s}}", "traceEvents", t.events, "displayTimeUnit",
                                "ns", "otherData", "note", HD_MODEL_NOTE));
}
