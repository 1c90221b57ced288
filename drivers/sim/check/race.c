/* Finding races.
 *
 * Two accesses *conflict* if they overlap, one of them writes, and nothing orders them; order.c
 * knows what does. That does not depend on which happened to run first, so one run finds a race
 * that a GPU would show only now and then.
 *
 * Each 4-byte word has a *cell* with records of up to three earlier accesses. A new access is
 * compared with those, and then takes the place of one. Three kinds of rule decide the outcome:
 *
 * - `judge` and `is_agreed` excuse the conflicts that correct programs have.
 * - `is_superseded` drops a record that the new one makes needless.
 * - `worth_of` chooses the record to forget when the cell is full. That can hide a race, but it
 *   cannot invent one.
 *
 * Copies, fills and libraries' calls are too large to record word by word, and are kept as *ranges*
 * beside the cells. One range has all the rows of a command. */
#include "drivers/sim/check/check.h"

#include "drivers/sim/check/findings.h"
#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <inttypes.h>
#include <string.h>

typedef enum distance { SAME_WARP, SAME_BLOCK, SAME_GRID, OTHER_GRID } distance;

static distance distance_between(const hd_segment *a, const hd_segment *b)
{
    if (a->block_serial == b->block_serial)
        return a->warp == b->warp ? SAME_WARP : SAME_BLOCK;
    return a->command == b->command ? SAME_GRID : OTHER_GRID;
}

hd_party hd_check_party_of(hd_record record)
{
    const hd_segment *segment = hd_segment_at(record.segment);
    const hd_check_site *site = hd_check_site_of(segment, record);
    return (hd_party){.action =
                          hd_check_action(site, segment->path, record.strength, record.writes),
                      .site = &site->site,
                      .command = segment->command,
                      .block = segment->block_number,
                      .thread = (uint32_t)segment->warp * HD_WARP_SIZE + record.lane};
}

/* Names the scope of an atomic access, if the other segment's block is outside it. */
static const char *scope_left(hd_record record, const hd_segment *other)
{
    const hd_segment *segment = hd_segment_at(record.segment);
    if (record.strength != HD_STRENGTH_SCOPED || segment->block_serial == other->block_serial)
        return NULL;
    if (hd_check_site_of(segment, record)->scope == HD_IR_SCOPE_BLOCK)
        return ", which an atomic of block scope does not reach";
    return segment->block_serial / HD_MAX_CLUSTER_BLOCKS ==
                   other->block_serial / HD_MAX_CLUSTER_BLOCKS
               ? NULL
               : ", which an atomic of cluster scope does not reach";
}

/* What to do about a race in which one side uses an mbarrier. */
static const char *mbarrier_remedy(const hd_check_site *a, const hd_check_site *b, distance apart)
{
    const bool initializes = (a->is_mbarrier && a->combine == HD_IR_MBARRIER_INIT) ||
                             (b->is_mbarrier && b->combine == HD_IR_MBARRIER_INIT);
    return initializes && apart == SAME_GRID
               ? "; put the cluster's barrier between them, after fence.mbarrier_init if its "
                 "arrival is relaxed"
               : "";
}

static bool has_flags(const hd_segment *segment)
{
    return ((const hd_check_kernel *)segment->command->kernel->tool)->has_flags;
}

static const char *unordered_commands(const hd_sim_command *a, const hd_sim_command *b)
{
    return a->parent && a->parent == b->parent
               ? "in a node of the graph that no edge orders it with"
               : "in another stream that nothing orders it with";
}

/* Reports a conflict, unless the program seems to mean it. One with a plain access is always a
 * race. Threads talk to each other through atomic and volatile accesses, so a conflict between two
 * of those is a race only in these cases:
 *
 * - Out of scope: they are in different blocks, and one is like atomicAdd_block, which is atomic
 *   only within its own. The same goes for clusters.
 * - Only volatile: both are volatile, and no branch in their kernels depends on a volatile or
 *   atomic read. `*flag = 1` against `while (!*flag);` is a signal, but with nothing that waits,
 *   volatile is only hiding a missing barrier. The test is of the whole kernel, so one flag excuses
 *   all its volatile accesses.
 * - Lockstep: lanes of one warp use volatile shared memory, and neither access decides a branch, as
 *   in the old reduction `s[t] += s[t + 16]; s[t] += s[t + 8];`. That was right before Volta and
 *   mostly still works, so it is only a warning. */
static void judge(const hd_checked_access *access, hd_record now, hd_record before)
{
    const hd_segment *segment = hd_segment_at(now.segment),
                     *earlier = hd_segment_at(before.segment);
    const distance apart = distance_between(segment, earlier);
    const uint32_t weaker = HD_MIN(now.strength, before.strength),
                   stronger = HD_MAX(now.strength, before.strength);
    const bool relies_on_lockstep = apart == SAME_WARP && stronger == HD_STRENGTH_VOLATILE &&
                                    access->target == HD_TARGET_SHARED;
    const char *out_of_scope =
        scope_left(now, earlier) ? scope_left(now, earlier) : scope_left(before, segment);
    const bool only_volatile =
        stronger == HD_STRENGTH_VOLATILE && !has_flags(segment) && !has_flags(earlier);
    if (weaker != HD_STRENGTH_WEAK && !out_of_scope && !only_volatile &&
        !(relies_on_lockstep && !access->site->is_flag &&
          !hd_check_site_of(earlier, before)->is_flag))
        return;
    if (hd_check_is_late_test(now, before) || hd_check_is_late_test(before, now))
        return;
    if (apart != OTHER_GRID &&
        (segment->path != HD_PATH_DIRECT || earlier->path != HD_PATH_DIRECT)) {
        hd_check_async_race(access, now, before);
        return;
    }

    static const char *const whom[] = {"by another lane of its warp, with no __syncwarp between",
                                       "by another warp, with no barrier between",
                                       "by another block"};
    hd_finding finding = hd_check_blame(access, HD_FINDING_RACE);
    finding.is_warning = relies_on_lockstep;
    finding.other = hd_check_party_of(before);
    hd_check_report(
        &finding, "%s of %s memory at offset %" PRIu64 " conflicts with %s %s %s%s",
        finding.culprit.action,
        access->allocation ? hd_sim_memory_name(access->allocation->kind) : "shared",
        access->offset, hd_check_article(finding.other.action), finding.other.action,
        apart == OTHER_GRID ? unordered_commands(segment->command, earlier->command) : whom[apart],
        relies_on_lockstep ? "; volatile is not enough since Volta"
        : out_of_scope     ? out_of_scope
                       : mbarrier_remedy(access->site, hd_check_site_of(earlier, before), apart));
}

static bool is_ordered(const hd_checked_access *access, hd_record record)
{
    hd_comparisons *compared = &hd_check_warp_of(access->warp)->compared;
    const hd_segment *earlier = hd_segment_at(record.segment);
    const uint32_t slot = record.segment % HD_COMPARISONS;
    if (compared->segments[slot] != record.segment) {
        compared->segments[slot] = record.segment;
        compared->verdicts[slot] = (uint8_t)hd_order_compare(access->warp, earlier);
    }
    return compared->verdicts[slot] == HD_DEPENDS_ON_LANE
               ? hd_order_lanes(access->warp, earlier, record.lane, access->lane)
               : compared->verdicts[slot] == HD_ORDERED;
}

/* How much a record is worth keeping, when a new access in `segment` needs a place in its cell.
 * What counts most is being a store that is not atomic, since that races with the most. Next is not
 * being ordered before the new access, and last is being far from it.
 *
 * Suppose that every thread of a grid reads x, and then the last block calls __syncthreads and
 * writes x. If the cell kept the latest reads, they would all be that block's own, and ordered
 * before the write. Keeping the far ones leaves a read by another block, which shows the race. */
static uint32_t worth_of(hd_record record, const hd_segment *segment, bool ordered)
{
    if (!record.segment)
        return 0;
    const bool stores = record.writes && record.strength <= HD_STRENGTH_VOLATILE;
    return 1 + distance_between(segment, hd_segment_at(record.segment)) + (ordered ? 0 : 4) +
           (stores ? 8 : 0);
}

/* Whether a store of the value that is there already agrees with this record's store. Many threads
 * may all write `*found = 1`, and the result is the same in any order. The first is recorded as
 * usual, and each later one is marked `agreed`. Such a store conflicts with nothing, and nor does a
 * later read with it. A store of another value does.
 *
 * Storing again what an ordered store left is no agreement: `*count = 0` after an earlier kernel's
 * `*count = 0` still races with another block's read. */
static bool is_agreed(hd_record now, hd_record before, bool ordered)
{
    return before.writes && before.bytes & now.bytes && (!ordered || before.agreed) &&
           before.strength <= HD_STRENGTH_VOLATILE;
}

static bool outlasts(const hd_segment *segment, hd_record read)
{
    if (!read.segment || read.writes)
        return false;
    const hd_segment *earlier = hd_segment_at(read.segment);
    return earlier->completion == segment->completion && earlier->round <= segment->round;
}

/* Whether the new access can stand for an earlier one. It must cover the same bytes, write if that
 * did, and be no more atomic. And it must come after it, for then an access that is not ordered
 * after the earlier one is not ordered after the new one either, and the race is still found.
 *
 * Two kinds of access count as coming after a write that nothing orders them with: an agreed store,
 * and an atomic whose result is used, if that write was atomic too. In `if (atomicAdd(&done, 1) ==
 * n - 1) done = 0;` each atomic thus replaces the last, and the final store meets only its own
 * thread's.
 *
 * An asynchronous read also stands for one that cannot end later, as in a warpgroup's products. */
static bool is_superseded(const hd_checked_access *access, hd_record now, hd_record before,
                          bool ordered)
{
    const bool observed =
        before.writes &&
        (now.agreed || (access->site->observes && before.strength >= HD_STRENGTH_SCOPED));
    return (ordered || observed ||
            (access->path != HD_PATH_DIRECT && outlasts(access->segment, before))) &&
           !(before.bytes & ~now.bytes) && now.writes >= before.writes &&
           now.strength <= before.strength;
}

static void visit_cell(const hd_checked_access *access, hd_cell *cell, hd_record now,
                       bool unchanged)
{
    hd_segment *segment = hd_segment_at(now.segment);
    const bool needs_proxy_fence =
        (access->path != HD_PATH_DIRECT && !access->writes) || access->reads_map;
    bool ordered[HD_CELL_RECORDS];
    for (uint32_t i = 0; i < HD_CELL_RECORDS; i++) {
        const hd_record before = cell->records[i];
        ordered[i] = !before.segment || is_ordered(access, before);
        if (unchanged && is_agreed(now, before, ordered[i]))
            now.agreed = true;
    }

    uint32_t least = 0, least_worth = UINT32_MAX;
    for (uint32_t i = 0; i < HD_CELL_RECORDS; i++) {
        hd_record *before = &cell->records[i];
        const bool harmless = now.agreed || (before->agreed && !now.writes);
        if (!ordered[i] && before->bytes & now.bytes && (now.writes || before->writes) && !harmless)
            judge(access, now, *before);
        if (needs_proxy_fence && ordered[i] && before->writes && before->bytes & now.bytes)
            hd_check_need_proxy_fence(access, *before);
        if (is_superseded(access, now, *before, ordered[i]))
            hd_record_clear(before);
        const uint32_t worth = worth_of(*before, segment, ordered[i]);
        if (worth < least_worth) {
            least = i;
            least_worth = worth;
        }
    }
    segment->references++;
    hd_record_clear(&cell->records[least]);
    cell->records[least] = now;
}

static const char *range_action(const hd_range_access *range)
{
    if (range->command->is_library_call)
        return range->writes ? "write by a library call" : "read by a library call";
    return range->writes ? "write by a copy or fill" : "read by a copy";
}

static bool overlaps(const hd_range_access *range, uint64_t offset, uint64_t bytes)
{
    return hd_byte_set_find(&range->bytes, offset, offset + bytes) < offset + bytes;
}

/* Compares a thread's access with the allocation's copies and fills. Nearly always its kernel is
 * ordered after them all, and `clear_for` then spares that kernel's other accesses the search. */
static void compare_with_ranges(const hd_checked_access *access, hd_record now)
{
    hd_shadow *shadow = access->shadow;
    const hd_sim_command *command = access->warp->block->grid->command;
    bool follows_all = true;
    for (uint32_t i = 0; i < shadow->range_count; i++) {
        const hd_range_access *range = &shadow->ranges[i];
        if (hd_sim_ordered(range->command, command, command->clock))
            continue;
        follows_all = false;
        if (!(range->writes || access->writes) || !overlaps(range, access->offset, access->bytes) ||
            hd_order_follows_command(access->warp, range->command))
            continue;
        if (access->site->is_flag && range->writes) {
            /* A host may signal a running kernel by copying to a flag from another stream. That is
             * no race, and it orders the thread after whatever the copy came after. */
            hd_order_learn(access->warp, range->command->clock);
            continue;
        }
        const hd_finding finding = {.kind = HD_FINDING_RACE,
                                    .culprit = hd_check_party_of(now),
                                    .other = hd_command_party(range->command, range_action(range)),
                                    .allocation = access->allocation};
        hd_check_report(&finding, "%s of %s memory at offset %" PRIu64 " conflicts with a %s %s",
                        finding.culprit.action, hd_sim_memory_name(access->allocation->kind),
                        access->offset, finding.other.action,
                        unordered_commands(command, range->command));
    }
    if (follows_all)
        shadow->clear_for = command->id;
}

static uint32_t bytes_within(uint64_t word, uint64_t offset, uint64_t end)
{
    return (uint32_t)(hd_low_bits((unsigned)HD_MIN(end - word, HD_CELL_BYTES)) &
                      ~hd_low_bits(offset > word ? (unsigned)(offset - word) : 0));
}

static void copy_cell(hd_cell *to, const hd_cell *from)
{
    for (uint32_t i = 0; i < HD_CELL_RECORDS; i++) {
        if (to->records[i].segment == from->records[i].segment)
            continue;
        if (from->records[i].segment)
            hd_segment_at(from->records[i].segment)->references++;
        hd_record_clear(&to->records[i]);
    }
    *to = *from;
}

void hd_check_race(const hd_checked_access *access, bool unchanged)
{
    hd_shadow *shadow = access->shadow;
    const hd_segment *segment = access->segment ? access->segment : hd_order_segment(access->warp);
    if (!segment)
        return;
    hd_check_warp *state = hd_check_warp_of(access->warp);
    *(access->owner ? &state->wrote_shared : &state->wrote_global) |= access->writes;
    hd_record now = {.segment = segment->id,
                     .site = access->site->site.index,
                     .lane = access->lane,
                     .strength = access->strength,
                     .writes = access->writes};
    if (access->owner && (access->owner != access->warp->block || access->path != HD_PATH_DIRECT))
        hd_check_visit(access, now);
    if (shadow->range_count && shadow->clear_for != segment->command->id)
        compare_with_ranges(access, now);
    const uint64_t end = access->offset + access->bytes;
    hd_cell was, *previous = NULL;
    for (uint64_t word = access->offset - access->offset % HD_CELL_BYTES; word < end;
         word += HD_CELL_BYTES) {
        hd_cell *cell = hd_shadow_cell(shadow, word);
        now.bytes = bytes_within(word, access->offset, end);
        if (!cell && !(cell = hd_shadow_make_cell(shadow, word)))
            return;
        /* The words of a copy or a matrix mostly have the same past, and so the same outcome. */
        const bool is_whole =
            access->path != HD_PATH_DIRECT && now.bytes == hd_low_bits(HD_CELL_BYTES);
        if (is_whole && previous && !memcmp(cell, &was, sizeof was)) {
            copy_cell(cell, previous);
            continue;
        }
        was = *cell;
        hd_checked_access part; /* so that a finding says where in a copy it is */
        if (is_whole) {
            part = *access;
            part.offset = word;
        }
        visit_cell(is_whole ? &part : access, cell, now, unchanged);
        previous = is_whole ? cell : NULL;
    }
}

static void report_range(const hd_range_access *range, hd_sim_allocation *allocation,
                         uint64_t offset, hd_party other)
{
    const hd_party copy = hd_command_party(range->command, range_action(range));
    /* A kernel's line comes first, whichever of the two happened to run first. */
    const hd_finding finding = {.kind = HD_FINDING_RACE,
                                .culprit = other.site ? other : copy,
                                .other = other.site ? copy : other,
                                .allocation = allocation};
    hd_check_report(&finding, "%s of %s memory at offset %" PRIu64 " conflicts with a %s %s",
                    finding.culprit.action, hd_sim_memory_name(allocation->kind), offset,
                    finding.other.action, unordered_commands(range->command, other.command));
}

/* Compares a range of one row with the accesses that kernels have made to its words. A read of a
 * flag is excused, as in compare_with_ranges. */
static void compare_with_cells(const hd_range_access *range, hd_sim_allocation *allocation)
{
    const hd_sim_command *command = range->command, *followed = NULL;
    const uint64_t start = range->bytes.start, end = range->bytes.end;
    for (uint64_t word = start - start % HD_CELL_BYTES; word < end; word += HD_CELL_BYTES) {
        const hd_cell *cell = hd_shadow_cell(allocation->tool, word);
        if (!cell) /* skip the rest of the page */
            word |= HD_SHADOW_PAGE_BYTES - HD_CELL_BYTES;
        for (uint32_t i = 0; cell && i < HD_CELL_RECORDS; i++) {
            const hd_record before = cell->records[i];
            if (!(before.bytes & bytes_within(word, start, end)) ||
                !(range->writes || before.writes))
                continue;
            const hd_segment *earlier = hd_segment_at(before.segment);
            if (earlier->command == followed ||
                hd_sim_ordered(earlier->command, command, command->clock))
                followed = earlier->command;
            else if (!hd_order_covers(command->clock, earlier) &&
                     !hd_check_site_of(earlier, before)->is_flag)
                report_range(range, allocation, word, hd_check_party_of(before));
        }
    }
}

static bool follows(const hd_range_access *range, const hd_range_access *before)
{
    return before->command == range->command ||
           hd_sim_ordered(before->command, range->command, range->command->clock);
}

/* As is_superseded, if the range has no gaps. Otherwise it is only likely. */
static bool replaces(const hd_range_access *range, const hd_range_access *before)
{
    return range->writes >= before->writes && range->bytes.start <= before->bytes.start &&
           range->bytes.end >= before->bytes.end && follows(range, before);
}

static void forget_range(hd_shadow *shadow, uint32_t index)
{
    hd_range_access *range = &shadow->ranges[index];
    hd_range_access_clear(range);
    memmove(range, range + 1, (--shadow->range_count - index) * sizeof *range);
}

/* The oldest that a later one seems to replace; failing that, the oldest that the row follows;
 * failing that, the oldest. */
static uint32_t range_to_forget(const hd_shadow *shadow, const hd_range_access *row)
{
    for (uint32_t i = 0; i < shadow->range_count; i++)
        for (uint32_t later = i + 1; later < shadow->range_count; later++)
            if (replaces(&shadow->ranges[later], &shadow->ranges[i]))
                return i;
    for (uint32_t i = 0; i < shadow->range_count; i++)
        if (shadow->ranges[i].command != row->command && follows(row, &shadow->ranges[i]))
            return i;
    return 0;
}

/* The range that the row belongs to; null if memory ran out. */
static hd_range_access *range_for(hd_shadow *shadow, const hd_range_access *row)
{
    for (uint32_t i = shadow->range_count; i--;)
        if (shadow->ranges[i].command == row->command && shadow->ranges[i].writes == row->writes)
            return &shadow->ranges[i];
    if (!shadow->ranges && !(shadow->ranges = hd_calloc(HD_MOST_RANGES, sizeof *row)))
        return NULL;
    if (shadow->range_count == HD_MOST_RANGES)
        forget_range(shadow, range_to_forget(shadow, row));
    shadow->ranges[shadow->range_count] =
        (hd_range_access){hd_sim_command_retain(row->command), .writes = row->writes};
    return &shadow->ranges[shadow->range_count++];
}

void hd_check_range_race(hd_sim_command *command, hd_sim_allocation *allocation, uint64_t offset,
                         uint64_t bytes, bool writes)
{
    hd_shadow *shadow = allocation->tool;
    const uint64_t end = offset + bytes;
    const hd_range_access row = {command, {.start = offset, .end = end}, writes};
    compare_with_cells(&row, allocation);
    for (uint32_t i = 0; i < shadow->range_count;) {
        const hd_range_access *before = &shadow->ranges[i];
        if ((writes || before->writes) && !follows(&row, before) && overlaps(before, offset, bytes))
            report_range(&row, allocation, hd_byte_set_find(&before->bytes, offset, end),
                         hd_command_party(before->command, range_action(before)));
        if (replaces(&row, before))
            forget_range(shadow, i);
        else
            i++;
    }
    shadow->clear_for = 0;
    hd_range_access *range = range_for(shadow, &row);
    if (!range || !hd_byte_set_add(&range->bytes, offset, end))
        hd_sim_exhausted();
}
