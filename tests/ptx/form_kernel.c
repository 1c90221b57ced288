#include "tests/ptx/form_kernel.h"

#include <string.h>

enum { ROW_BYTES = 8 * SAMPLE_COUNT, MOST_TYPES = 32 };

typedef struct writer {
    hd_text *ptx;
    bool loaded[MOST_TYPES * MOST_SOURCES];
} writer;

static unsigned register_bits(const value_type *type)
{
    return HD_MAX(type->bits, 16);
}

static void declare(hd_text *ptx, const value_type *type, const char *name, size_t number)
{
    if (type->kind == 'p')
        hd_text_printf(ptx, ".reg .pred %s%zu;\n", name, number);
    else
        hd_text_printf(ptx, ".reg .b%u %s%zu;\n", register_bits(type), name, number);
}

/* Forms share their sources, which keeps the kernel short. */
static size_t load_source(writer *w, const value_type *type, unsigned source)
{
    size_t row = input_row(type, source);
    if (w->loaded[row])
        return row;
    w->loaded[row] = true;
    declare(w->ptx, type, "in", row);
    if (type->kind == 'p')
        hd_text_printf(w->ptx, "ld.global.b32 word, [inputs+%zu];\nsetp.ne.b32 in%zu, word, 0;\n",
                       row * ROW_BYTES, row);
    else
        hd_text_printf(w->ptx, "ld.global.b%u in%zu, [inputs+%zu];\n", register_bits(type), row,
                       row * ROW_BYTES);
    return row;
}

static void store_output(hd_text *ptx, const value_type *type, size_t row)
{
    if (type->kind == 'p')
        hd_text_printf(ptx, "selp.b32 word, 1, 0, out%zu;\nst.global.b32 [outputs+%zu], word;\n",
                       row, row * ROW_BYTES);
    else
        hd_text_printf(ptx, "st.global.b%u [outputs+%zu], out%zu;\n", register_bits(type),
                       row * ROW_BYTES, row);
}

/* A cell in global memory is the form's second output itself. */
static void write_cell(hd_text *ptx, const form *f, size_t row)
{
    if (has(f, "shared") || has(f, "local"))
        hd_text_puts(ptx, has(f, "shared") ? "[shared_cell]" : "[local_cell]");
    else
        hd_text_printf(ptx, "[outputs+%zu]", (row + 1) * ROW_BYTES);
}

static void write_instruction(hd_text *ptx, const form *f, size_t row)
{
    unsigned source = 0;
    bool result_is_next = f->result.type != NULL;
    for (const char *at = f->text; *at; at++) {
        if (*at == '#')
            source++;
        else if (*at == '@')
            write_cell(ptx, f, row), source++;
        else if (*at != '$')
            hd_text_append(ptx, at, 1);
        else if (result_is_next || at[-1] == '|')
            hd_text_printf(ptx, "out%zu", row + !result_is_next), result_is_next = false;
        else
            hd_text_printf(ptx, "in%zu", input_row(f->sources[source].type, source)), source++;
        if (*at == '$' || *at == '@')
            at += strcspn(at, ".,|") - 1;
    }
    hd_text_puts(ptx, ";\n");
}

static void write_form(writer *w, const form *f, size_t row)
{
    hd_text *ptx = w->ptx;
    const char *space = has(f, "shared") ? "shared" : has(f, "local") ? "local" : "global";
    for (unsigned i = 0; i < f->source_count; i++)
        if (f->sources[i].type)
            load_source(w, f->sources[i].type, i);
    if (f->result.type)
        declare(ptx, f->result.type, "out", row);
    if (f->extra)
        declare(ptx, f->extra, "out", row + 1);
    if (f->in_memory) {
        hd_text_printf(ptx, "st.%s.b%u ", space, f->extra->bits);
        write_cell(ptx, f, row);
        hd_text_printf(ptx, ", in%zu;\n", input_row(f->extra, 0));
    }
    if (is(f, "addc") || is(f, "subc") || is(f, "madc")) {
        size_t carry = load_source(w, find_value_type("pred"), CARRY_SOURCE);
        hd_text_printf(ptx, "selp.b32 word, 1, 0, in%zu;\n%s;\n", carry,
                       is(f, "sub") ? "sub.cc.u32 word, 0, word" : "add.cc.u32 word, word, -1");
    }
    write_instruction(ptx, f, row);
    if (has(f, "cc") && is(f, "sub"))
        hd_text_printf(ptx, "subc.u32 word, 0, 0;\nneg.s32 out%zu, word;\n", row + 1);
    else if (has(f, "cc"))
        hd_text_printf(ptx, "addc.u32 out%zu, 0, 0;\n", row + 1);
    if (f->in_memory && *space != 'g') {
        hd_text_printf(ptx, "ld.%s.b%u out%zu, ", space, f->extra->bits, row + 1);
        write_cell(ptx, f, row);
        hd_text_puts(ptx, ";\n");
    }
    if (f->result.type)
        store_output(ptx, f->result.type, row);
    if (f->extra && (!f->in_memory || *space != 'g'))
        store_output(ptx, f->extra, row + 1);
}

void write_form_kernel(hd_text *ptx, const form *forms, size_t count)
{
    hd_text_printf(ptx,
                   ".version 9.0\n.target sm_89\n.address_size 64\n"
                   ".visible .entry forms(.param .u64 first, .param .u64 second)\n{\n"
                   ".shared .b64 cells[%d];\n.local .b64 local_cell;\n"
                   ".reg .b64 inputs, outputs;\n.reg .b32 word, thread, shared_cell;\n"
                   "mov.u32 thread, %%tid.x;\nmov.u32 shared_cell, cells;\n"
                   "mad.lo.u32 shared_cell, thread, 8, shared_cell;\n"
                   "mov.u32 word, %%ctaid.x;\nmad.lo.u32 thread, word, %d, thread;\n"
                   "ld.param.u64 inputs, [first];\nmad.wide.u32 inputs, thread, 8, inputs;\n"
                   "ld.param.u64 outputs, [second];\nmad.wide.u32 outputs, thread, 8, outputs;\n",
                   FORM_BLOCK_SIZE, FORM_BLOCK_SIZE);
    writer w = {.ptx = ptx};
    for (size_t i = 0; i < count; i++)
        write_form(&w, &forms[i], 2 * i);
    hd_text_puts(ptx, "}\n");
}
