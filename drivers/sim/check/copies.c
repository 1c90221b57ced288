/* Copies and fills: they race as kernels do, initialize memory, and take values to the host.
 *
 * sim cannot see what the host does with a value, so an uninitialized byte is reported when it is
 * copied there. But a kernel that fills an array of `struct { char c; int i; }` rightly leaves
 * three bytes of each element unwritten. Types are not known here, so gaps are excused if they look
 * like padding. That also excuses a small member that no element has had written. */
#include "drivers/sim/check/check.h"

#include "drivers/sim/check/findings.h"

#include <inttypes.h>

#define LONGEST_STRUCT 1024

/* One row of a copy, at one of its ends. */
typedef struct span {
    hd_sim_allocation *allocation; /* null for memory that sim does not watch */
    hd_shadow *shadow;
    uint64_t offset;
} span;

static span span_at(uint64_t address, uint64_t bytes)
{
    hd_sim_allocation *allocation = hd_sim_find_allocation(address);
    if (!allocation || !allocation->tool ||
        bytes > allocation->address + allocation->bytes - address)
        return (span){0};
    return (span){allocation, allocation->tool, address - allocation->address};
}

static bool repeats_every(const span *from, uint64_t bytes, uint64_t period)
{
    for (uint64_t at = 0; at + period < bytes; at += 32) {
        const uint32_t length = (uint32_t)HD_MIN(bytes - period - at, 32);
        if (hd_shadow_undefined(from->shadow, from->offset + at, length) !=
            hd_shadow_undefined(from->shadow, from->offset + at + period, length))
            return false;
    }
    return true;
}

/* The first gap that is too long to be padding, if there is one, is the one to show. */
static uint64_t gap_to_show(const hd_shadow *shadow, uint64_t offset, uint64_t end)
{
    const uint64_t first = hd_shadow_find(shadow, offset, end, false);
    for (uint64_t at = first; at < end; at = hd_shadow_find(shadow, at, end, false)) {
        const uint64_t start = at;
        at = hd_shadow_find(shadow, at, end, true);
        if (at - start >= shadow->widest_store)
            return start;
    }
    return first;
}

/* Whether each gap could be padding. Padding only fills up to the next multiple of some alignment,
 * so it is shorter than that alignment, and never comes first. The alignment is at most that of the
 * gap's end, and is taken to be at most the widest store. So bytes 1 to 3 of a struct that is
 * written in words pass, and a whole word that is missing from an array of ints does not. */
static bool could_be_padding(const span *from, uint64_t bytes)
{
    const uint64_t end = from->offset + bytes;
    for (uint64_t at = from->offset; (at = hd_shadow_find(from->shadow, at, end, false)) < end;) {
        const uint64_t gap_end = hd_shadow_find(from->shadow, at, end, true);
        const uint64_t alignment = HD_MIN(gap_end & -gap_end, from->shadow->widest_store);
        if (at == from->offset || gap_end - at >= alignment)
            return false;
        at = gap_end;
    }
    return true;
}

/* An array of structs has the same gaps in every element, so this tries each size that one might
 * have. A single struct is an array of one. */
static bool is_padding(const span *from, uint64_t bytes)
{
    for (uint64_t period = 2; period <= HD_MIN(bytes, LONGEST_STRUCT); period += 2)
        if (bytes % period == 0 && could_be_padding(from, period) &&
            repeats_every(from, bytes, period))
            return true;
    return false;
}

/* The kernel's line is where the mistake shows, so it comes first. `copy` may be null. */
static void report_taint(const hd_sim_allocation *allocation, uint64_t offset,
                         const hd_sim_command *copy)
{
    const hd_taint *taint = &((const hd_shadow *)allocation->tool)->taint;
    const bool shuffled = ((const hd_check_site *)taint->source)->op == HD_IR_SHUFFLE;
    const hd_finding finding = {.kind = shuffled ? HD_FINDING_MASK : HD_FINDING_UNINITIALIZED,
                                .culprit = {.action = shuffled ? "shuffle" : "read",
                                            .site = taint->source,
                                            .command = taint->command,
                                            .block = taint->block,
                                            .thread = taint->thread},
                                .other = copy ? hd_command_party(copy, "copy") : (hd_party){0},
                                .allocation = allocation,
                                .shared_variable = taint->shared_variable};
    hd_check_report(&finding, "%s reaches %s, at offset %" PRIu64,
                    shuffled ? "a shuffle reads a lane that never comes, and the result"
                             : "an uninitialized value read here",
                    copy ? "a copy to the host" : "memory that the host reads", offset);
}

static void check_reaching_host(const span *from, uint64_t bytes, const hd_sim_command *command)
{
    const uint64_t end = from->offset + bytes;
    const uint64_t first = gap_to_show(from->shadow, from->offset, end);
    const hd_finding finding = {.kind = HD_FINDING_UNINITIALIZED,
                                .culprit = hd_command_party(command, "copy"),
                                .allocation = from->allocation};
    if (is_padding(from, bytes))
        return;
    if (from->shadow->taint.command)
        report_taint(from->allocation, first, command);
    else
        hd_check_report(&finding,
                        "a copy to the host takes %" PRIu64 " bytes at offset %" PRIu64
                        " that nothing has written",
                        hd_shadow_find(from->shadow, first, end, true) - first, first);
}

/* The host's own writes to such memory are not seen, and only some elements may have gaps. So here
 * padding need not repeat. */
void hd_check_host_memory(const hd_sim_command *command)
{
    for (hd_sim_allocation *at = hd_sim_oldest_allocation(); at; at = at->newer) {
        hd_shadow *shadow = at->tool;
        if (!shadow || shadow->taint.command != command || !hd_sim_is_host_visible(at))
            continue;
        if (!could_be_padding(&(span){at, shadow, 0}, at->bytes))
            report_taint(at, gap_to_show(shadow, 0, at->bytes), NULL);
        /* From here on the host may write it unseen. */
        hd_shadow_define(shadow, 0, at->bytes);
        hd_shadow_blame(shadow, (hd_taint){0});
    }
}

static void carry_definedness(const span *to, const span *from, uint64_t bytes)
{
    for (uint64_t at = 0; at < bytes; at += 32) {
        const uint32_t length = (uint32_t)HD_MIN(bytes - at, 32);
        hd_shadow_store(to->shadow, to->offset + at, length,
                        hd_shadow_undefined(from->shadow, from->offset + at, length));
    }
    to->shadow->widest_store = HD_MAX(to->shadow->widest_store, from->shadow->widest_store);
    if (from->shadow->taint.command)
        hd_shadow_blame(to->shadow, from->shadow->taint);
}

static void check_row(hd_sim_command *command, span to, span from, uint64_t bytes)
{
    if (from.allocation)
        hd_check_range_race(command, from.allocation, from.offset, bytes, false);
    if (to.allocation)
        hd_check_range_race(command, to.allocation, to.offset, bytes, true);

    const bool carries_undefined =
        from.allocation &&
        hd_shadow_find(from.shadow, from.offset, from.offset + bytes, false) < from.offset + bytes;
    if (carries_undefined && (!to.allocation || hd_sim_is_host_visible(to.allocation)))
        check_reaching_host(&from, bytes, command);
    else if (carries_undefined)
        carry_definedness(&to, &from, bytes);
    else if (to.allocation)
        hd_shadow_define(to.shadow, to.offset, bytes);
}

void hd_check_copy(const heddle_event *event, hd_sim_command *command)
{
    const bool is_fill = event->kind == HEDDLE_EVENT_FILL;
    uint64_t bytes = event->bytes, rows = HD_MAX(event->rows, 1);
    if (event->pitch == bytes && (is_fill || event->source_pitch == bytes)) {
        bytes *= rows;
        rows = 1;
    }
    for (uint64_t slice = 0; bytes && slice < HD_MAX(event->slices, 1); slice++) {
        for (uint64_t row = 0; row < rows; row++) {
            const uint64_t to = event->address + slice * event->slice_pitch + row * event->pitch;
            const uint64_t from =
                event->source + slice * event->source_slice_pitch + row * event->source_pitch;
            check_row(command, span_at(to, bytes), is_fill ? (span){0} : span_at(from, bytes),
                      bytes);
        }
    }
}
