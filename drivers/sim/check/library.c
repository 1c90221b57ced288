/* The ranges that a library's call reads and writes. They race as a copy's do. But unlike a copy's,
 * nothing has compared them with the allocations' sizes yet.
 *
 * Reading what nothing has written is no finding, since a call names a whole matrix even where it
 * uses one triangle. */
#include "drivers/sim/check/check.h"

#include "drivers/sim/check/findings.h"

#include <inttypes.h>

/* An address this near to one of the driver's allocations is taken to have been meant for it. */
#define NEARBY 4096

/* Returns how many of the bytes are in the allocation, or 0 after a finding. */
static uint64_t check_place(const hd_sim_command *command, const hd_sim_allocation *allocation,
                            uint64_t address, uint64_t bytes, bool writes)
{
    const char *memory = hd_sim_memory_name(allocation->kind), *verb = writes ? "writes" : "reads";
    const uint64_t offset = address - allocation->address;
    const uint64_t room = offset < allocation->bytes ? allocation->bytes - offset : 0;
    const hd_sim_allocation *next = hd_sim_find_allocation(address + room);
    /* Programs build one buffer from mappings side by side. */
    const bool goes_on = room && next && allocation->kind == HEDDLE_MEMORY_MAPPED &&
                         next->kind == HEDDLE_MEMORY_MAPPED;
    hd_finding finding = {.kind = HD_FINDING_OUT_OF_BOUNDS,
                          .culprit = hd_command_party(command, writes ? "write" : "read"),
                          .allocation = allocation};
    if (bytes > room && !goes_on) {
        hd_check_report(&finding,
                        "%s %s %" PRIu64 " bytes at offset %" PRId64 " of %" PRIu64
                        " bytes of %s memory",
                        command->name, verb, bytes, (int64_t)offset, allocation->bytes, memory);
        return 0;
    }
    if (allocation->freed) {
        finding.kind = HD_FINDING_USE_AFTER_FREE;
        hd_check_report(&finding, "%s %s %s memory that has been freed", command->name, verb,
                        memory);
        return 0;
    }
    return HD_MIN(bytes, room);
}

/* Returns false if the rest of the range is not worth a look. */
static bool check_row(hd_sim_command *command, uint64_t address, uint64_t bytes, bool writes)
{
    for (uint64_t inside; bytes; address += inside, bytes -= inside) {
        hd_sim_allocation *allocation = hd_sim_find_allocation(address);
        if (!allocation) {
            /* The host's own memory, which may adjoin what it registered, is the core's to judge.
             */
            allocation = hd_sim_find_near(address, NEARBY);
            if (!allocation || allocation->kind == HEDDLE_MEMORY_REGISTERED)
                return false;
        }
        if (!(inside = check_place(command, allocation, address, bytes, writes)))
            return false;
        if (!allocation->tool)
            continue;
        const uint64_t offset = address - allocation->address;
        hd_check_range_race(command, allocation, offset, inside, writes);
        if (writes)
            hd_shadow_define(allocation->tool, offset, inside);
    }
    return true;
}

void hd_check_library_range(const heddle_event *event, hd_sim_command *command)
{
    const bool writes = event->kind == HEDDLE_EVENT_FILL, is_packed = event->pitch == event->bytes;
    const uint64_t first = writes ? event->address : event->source;
    const uint64_t bytes = is_packed ? event->bytes * event->rows : event->bytes;
    for (uint64_t row = 0; row < (is_packed ? 1 : event->rows); row++)
        if (!check_row(command, first + row * event->pitch, bytes, writes))
            return;
}
