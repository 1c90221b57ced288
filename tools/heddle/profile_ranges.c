/* Putting the host's named ranges on the modelled timeline, where host code itself takes no time.
 */
#include "tools/heddle/profile.h"

#include "tools/heddle/command.h"

#include <stdlib.h>

typedef struct work {
    int64_t process, queued;
    double start_ns, end_ns;
    double all_ended_ns; /* this and all that its process queued before it */
} work;

static int by_queueing(const void *left, const void *right)
{
    const work *a = left, *b = right;
    if (a->process != b->process)
        return a->process < b->process ? -1 : 1;
    return (a->queued > b->queued) - (a->queued < b->queued);
}

static size_t first_after(const work *all, size_t count, int64_t process, int64_t queued)
{
    const work key = {.process = process, .queued = queued};
    size_t low = 0;
    while (low < count) {
        const size_t middle = low + (count - low) / 2;
        if (by_queueing(&all[middle], &key) <= 0)
            low = middle + 1;
        else
            count = middle;
    }
    return low;
}

/* A range with no work in it is a point, after all that came before. */
static void place(json_t *range, const work *all, size_t count)
{
    const int64_t process = hd_integer_of(range, "process");
    const int64_t closed =
        json_object_get(range, "closed") ? hd_integer_of(range, "closed") : INT64_MAX;
    const size_t first = first_after(all, count, process, hd_integer_of(range, "queued"));
    const size_t end = first_after(all, count, process, closed);
    const double before =
        first && all[first - 1].process == process ? all[first - 1].all_ended_ns : 0;
    double start_ns = first < end ? all[first].start_ns : before, end_ns = start_ns;
    for (size_t i = first; i < end; i++) {
        start_ns = HD_MIN(start_ns, all[i].start_ns);
        end_ns = HD_MAX(end_ns, all[i].end_ns);
    }
    json_object_del(range, "queued");
    json_object_del(range, "closed");
    json_object_update_new(range, json_pack("{s:f, s:f}", "start_ns", start_ns, "end_ns", end_ns));
}

void hd_place_ranges(json_t *ranges, const json_t *timeline)
{
    const size_t count = json_array_size(timeline);
    work *all = hd_checked(calloc(count + 1, sizeof *all));
    HD_FOR_ELEMENTS (command, timeline)
        all[command_index] =
            (work){hd_integer_of(command, "process"), hd_integer_of(command, "queued"),
                   hd_real_of(command, "start_ns"), hd_real_of(command, "end_ns"), 0};
    qsort(all, count, sizeof *all, by_queueing);
    for (size_t i = 0; i < count; i++)
        all[i].all_ended_ns = HD_MAX(
            all[i].end_ns, i && all[i - 1].process == all[i].process ? all[i - 1].all_ended_ns : 0);
    HD_FOR_ELEMENTS (range, ranges)
        place(range, all, count);
    free(all);
}
