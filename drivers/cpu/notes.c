/* Stored notes are a header, then the IR's text with one empty function in place of its own. */
#include "drivers/cpu/notes.h"

#include "drivers/cpu/cache.h"
#include "ir/builder.h"
#include "ir/passes.h"
#include "ptx/ptx.h"

#include <string.h>

typedef struct header {
    hd_digest ir;
    uint64_t registers;
} header;

typedef struct writing {
    hd_ir_program *program;
    hd_digest digest;
    hd_text *out;
} writing;

static void write_notes(void *argument)
{
    const writing *w = argument;
    header start = {w->digest, hd_ptx_count_live_registers(w->program)};
    hd_text_append(w->out, &start, sizeof start);
    w->program->functions.count = 0;
    hd_ir_builder builder = {.block = hd_ir_new_function(w->program, "none")->blocks.items[0]};
    hd_ir_emit(&builder, HD_IR_EXIT, HD_IR_VOID, 0, 0, NULL);
    hd_ir_print(w->program, w->out);
}

bool hd_notes_write(const char *ir, hd_digest digest, hd_text *out)
{
    hd_arena arena = {0};
    writing w = {hd_ir_parse(&arena, ir, NULL), digest, out};
    bool written = w.program && hd_arena_try(&arena, write_notes, &w) && !out->failed;
    hd_arena_free(&arena);
    return written;
}

bool hd_notes_find(hd_digest source, hd_arena *arena, hd_kernel_notes *notes)
{
    hd_cache_entry link;
    hd_jit_reply reply;
    hd_text stored = {0};
    header start;
    hd_cache_locate_link(source, &link);
    bool found = hd_cache_check(&link, &reply, &stored) && stored.length > sizeof start;
    if (found) {
        memcpy(&start, stored.data, sizeof start);
        *notes = (hd_kernel_notes){.ir = start.ir, .registers = (uint32_t)start.registers};
        found = !arena || (notes->outline = hd_ir_parse(arena, stored.data + sizeof start, NULL));
    }
    hd_text_free(&stored);
    return found;
}
