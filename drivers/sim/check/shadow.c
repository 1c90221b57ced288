#include "drivers/sim/check/shadow.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"

#include <stdlib.h>
#include <string.h>

hd_segment **hd_segment_chunks;
static uint32_t chunk_count, first_free_segment;

static void *allocate(size_t count, size_t size)
{
    /* Asking again for each word would take minutes, as a failure costs system calls. */
    void *memory = hd_sim.exhausted ? NULL : hd_calloc(count, size);
    if (!memory)
        hd_sim_exhausted();
    return memory;
}

static bool add_segments(void)
{
    if (chunk_count == UINT32_MAX / HD_SEGMENTS_PER_CHUNK)
        return false;
    hd_segment **chunks =
        (hd_segment **)hd_realloc((void *)hd_segment_chunks, (chunk_count + 1) * sizeof *chunks);
    if (!chunks)
        return false;
    hd_segment_chunks = chunks;
    if (!(chunks[chunk_count] = hd_calloc(HD_SEGMENTS_PER_CHUNK, sizeof(hd_segment))))
        return false;
    const uint32_t first = chunk_count++ * HD_SEGMENTS_PER_CHUNK;
    for (uint32_t id = first + HD_SEGMENTS_PER_CHUNK - 1; id >= HD_MAX(first, 1); id--) {
        *hd_segment_at(id) = (hd_segment){.id = id, .references = first_free_segment};
        first_free_segment = id;
    }
    return true;
}

hd_segment *hd_segment_new(hd_sim_command *command)
{
    if (!first_free_segment && !add_segments()) {
        hd_sim_exhausted();
        return NULL;
    }
    hd_segment *segment = hd_segment_at(first_free_segment);
    first_free_segment = segment->references;
    *segment =
        (hd_segment){.command = hd_sim_command_retain(command), .id = segment->id, .references = 1};
    return segment;
}

void hd_segment_free(hd_segment *segment)
{
    hd_sim_command_release(segment->command);
    segment->command = NULL;
    segment->references = first_free_segment;
    first_free_segment = segment->id;
}

static uint64_t page_count(const hd_shadow *shadow)
{
    return hd_round_up(shadow->bytes, HD_SHADOW_PAGE_BYTES) / HD_SHADOW_PAGE_BYTES;
}

static uint64_t cells_in_page(const hd_shadow *shadow, uint64_t page)
{
    const uint64_t bytes =
        HD_MIN(shadow->bytes - page * HD_SHADOW_PAGE_BYTES, HD_SHADOW_PAGE_BYTES);
    return hd_round_up(bytes, HD_CELL_BYTES) / HD_CELL_BYTES;
}

hd_cell *hd_shadow_make_cell(hd_shadow *shadow, uint64_t offset)
{
    const uint64_t page = offset / HD_SHADOW_PAGE_BYTES;
    if (!shadow->pages &&
        !(shadow->pages = (hd_cell **)allocate(page_count(shadow), sizeof(hd_cell *))))
        return NULL;
    if (!shadow->pages[page])
        shadow->pages[page] = allocate(cells_in_page(shadow, page), sizeof(hd_cell));
    return hd_shadow_cell(shadow, offset);
}

void hd_range_access_clear(hd_range_access *range)
{
    hd_sim_command_release(range->command);
    hd_byte_set_clear(&range->bytes);
}

void hd_shadow_clear(hd_shadow *shadow)
{
    for (uint64_t page = 0; shadow->pages && page < page_count(shadow); page++) {
        hd_cell *cells = shadow->pages[page];
        for (uint64_t i = cells ? cells_in_page(shadow, page) : 0; i--;)
            for (uint32_t slot = 0; slot < HD_CELL_RECORDS; slot++)
                hd_record_clear(&cells[i].records[slot]);
        free(cells);
    }
    for (uint32_t i = 0; i < shadow->range_count; i++)
        hd_range_access_clear(&shadow->ranges[i]);
    hd_sim_command_release(shadow->taint.command);
    free((void *)shadow->pages);
    free(shadow->ranges);
    free(shadow->defined);
    *shadow = (hd_shadow){0};
}

/* The bitmap is read a word at a time, from any byte. */
static uint64_t word_at(const hd_shadow *shadow, uint64_t offset)
{
    uint64_t word;
    memcpy(&word, shadow->defined + offset / 8, sizeof word);
    return word;
}

static bool make_bitmap(hd_shadow *shadow)
{
    const size_t size = shadow->bytes / 8 + sizeof(uint64_t);
    if (!shadow->defined && (shadow->defined = allocate(size, 1)) && shadow->all_defined)
        memset(shadow->defined, 0xFF, size);
    return shadow->defined != NULL;
}

uint32_t hd_shadow_undefined(const hd_shadow *shadow, uint64_t offset, uint32_t bytes)
{
    const uint64_t undefined = shadow->defined       ? ~word_at(shadow, offset) >> offset % 8
                               : shadow->all_defined ? 0
                                                     : UINT64_MAX;
    return (uint32_t)(undefined & hd_low_bits(bytes));
}

void hd_shadow_store(hd_shadow *shadow, uint64_t offset, uint32_t bytes, uint32_t undefined)
{
    if (shadow->always_defined || hd_shadow_undefined(shadow, offset, bytes) == undefined ||
        !make_bitmap(shadow))
        return;
    const unsigned shift = offset % 8;
    const uint64_t word =
        (word_at(shadow, offset) | hd_low_bits(bytes) << shift) & ~((uint64_t)undefined << shift);
    memcpy(shadow->defined + offset / 8, &word, sizeof word);
}

void hd_shadow_define(hd_shadow *shadow, uint64_t offset, uint64_t bytes)
{
    if (bytes == shadow->bytes) {
        free(shadow->defined);
        shadow->defined = NULL;
        shadow->all_defined = true;
    }
    if ((!shadow->defined && shadow->all_defined) || !make_bitmap(shadow))
        return;
    const uint64_t head = HD_MIN(bytes, -offset % 8), whole = (bytes - head) / 8 * 8;
    hd_shadow_store(shadow, offset, (uint32_t)head, 0);
    memset(shadow->defined + (offset + head) / 8, 0xFF, whole / 8);
    hd_shadow_store(shadow, offset + head + whole, (uint32_t)(bytes - head - whole), 0);
}

uint64_t hd_shadow_find(const hd_shadow *shadow, uint64_t offset, uint64_t end, bool defined)
{
    if (!shadow->defined)
        return shadow->all_defined == defined ? offset : end;
    for (; offset < end; offset += 32) {
        const uint32_t matches = hd_shadow_undefined(shadow, offset, 32) ^ -(uint32_t)defined;
        if (matches)
            return HD_MIN(offset + (uint64_t)__builtin_ctz(matches), end);
    }
    return end;
}

void hd_shadow_blame(hd_shadow *shadow, hd_taint taint)
{
    hd_sim_command_retain(taint.command);
    hd_sim_command_release(shadow->taint.command);
    shadow->taint = taint;
}
