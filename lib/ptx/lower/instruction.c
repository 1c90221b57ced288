/* What all instructions share: guards and modifiers. */
#include "ptx/lower/frame.h"

#include <string.h>

static int next_untaken(const hd_ptx_lowering *l, int after)
{
    for (uint32_t i = (uint32_t)(after + 1); i < l->inst->mnemonic->modifier_count; i++)
        if (!(l->taken >> i & 1))
            return (int)i;
    return -1;
}

int hd_ptx_take_one(hd_ptx_lowering *l, const char *words)
{
    for (int i = -1; (i = next_untaken(l, i)) >= 0;) {
        const char *modifier = l->inst->mnemonic->modifiers[i];
        int position = hd_ptx_find_word(words, modifier, strlen(modifier));
        if (position >= 0) {
            l->taken |= 1U << i;
            return position;
        }
    }
    return -1;
}

bool hd_ptx_take(hd_ptx_lowering *l, const char *word)
{
    return hd_ptx_take_one(l, word) >= 0;
}

int hd_ptx_need_one(hd_ptx_lowering *l, const char *words)
{
    int position = hd_ptx_take_one(l, words);
    if (position < 0)
        hd_ptx_fail(l, "expected %s: %s",
                    strchr(words, ' ') ? "one of the modifiers" : "the modifier", words);
    return position;
}

void hd_ptx_ignore(hd_ptx_lowering *l, const char *words)
{
    while (hd_ptx_take(l, words))
        continue;
}

hd_ptx_type hd_ptx_take_type(hd_ptx_lowering *l, uint64_t allowed)
{
    for (int i = -1; (i = next_untaken(l, i)) >= 0;) {
        hd_ptx_type type = l->inst->mnemonic->types[i];
        if (!type)
            continue;
        if (!is_among(type, allowed))
            hd_ptx_fail(l, "the type .%s is not supported here", hd_ptx_types[type].text);
        l->taken |= 1U << i;
        return type;
    }
    hd_ptx_fail(l, "a type is missing");
}

uint32_t hd_ptx_take_vector(hd_ptx_lowering *l)
{
    return 1U << (hd_ptx_take_one(l, "v2 v4 v8") + 1);
}

hd_ir_space hd_ptx_take_space(hd_ptx_lowering *l)
{
    static const hd_ir_space spaces[] = {HD_IR_GENERIC, HD_IR_GLOBAL, HD_IR_SHARED,
                                         HD_IR_SHARED,  HD_IR_LOCAL,  HD_IR_CONSTANT,
                                         HD_IR_PARAM,   HD_IR_PARAM,  HD_IR_PARAM};
    return spaces[1 +
                  hd_ptx_take_one(
                      l, "global shared shared::cta local const param param::entry param::func")];
}

bool hd_ptx_take_flush(hd_ptx_lowering *l, hd_ptx_type type)
{
    if (!is_among(type, HD_PTX_SET(F32) | HD_PTX_HALF_TYPES))
        return false;
    return hd_ptx_take(l, "ftz") || (type == HD_PTX_F32 && !l->frame->applying &&
                                     l->frame->compilation->module->contents.target < 20);
}

int hd_ptx_which_opcode(const hd_ptx_lowering *l, const char *words)
{
    const char *opcode = l->inst->mnemonic->opcode->text;
    return hd_ptx_find_word(words, opcode, strlen(opcode));
}

bool hd_ptx_has_float_type(const hd_ptx_lowering *l)
{
    for (uint32_t i = 0; i < l->inst->mnemonic->modifier_count; i++)
        if (hd_ptx_types[l->inst->mnemonic->types[i]].kind == 'f')
            return true;
    return false;
}

static _Noreturn void refuse_as_later(hd_ptx_lowering *l, uint32_t architecture)
{
    hd_ptx_fail(l, "this form of %s needs sm_%u, and Heddle runs PTX up to sm_89",
                l->inst->mnemonic->opcode->text, architecture);
}

void hd_ptx_needs(hd_ptx_lowering *l, uint32_t architecture)
{
    if (!l->frame->applying)
        refuse_as_later(l, architecture);
}

static void lower_unguarded(hd_ptx_lowering *l)
{
    const hd_ptx_mnemonic *mnemonic = l->inst->mnemonic;
    if (mnemonic->architecture)
        refuse_as_later(l, mnemonic->architecture);
    l->taken = 0;
    mnemonic->opcode->lower(l);
    int left = next_untaken(l, -1);
    if (left >= 0)
        hd_ptx_fail(l, "the modifier .%s is not supported here", mnemonic->modifiers[left]);
}

void hd_ptx_lower_instruction(hd_ptx_lowering *l)
{
    hd_ptx_frame *frame = l->frame;
    const hd_ptx_opcode *opcode = l->inst->mnemonic->opcode;
    frame->start = l->b->block;
    if (!l->inst->guard || opcode->lower == hd_ptx_lower_bra) {
        lower_unguarded(l);
    } else if (opcode->pure) {
        frame->guard = hd_ptx_read(l, l->inst->guard, HD_PTX_PRED);
        lower_unguarded(l);
        frame->guard = NULL;
    } else {
        hd_ir_block *after = begin_if(l->b, hd_ptx_read(l, l->inst->guard, HD_PTX_PRED));
        lower_unguarded(l);
        continue_in(l->b, after);
    }
}

static const hd_ptx_mnemonic *intern_mnemonic(hd_ptx_lowering *l, const char *text)
{
    hd_map *known = &l->frame->compilation->mnemonics;
    hd_ptx_mnemonic *mnemonic = hd_map_get_text(known, text, strlen(text));
    if (mnemonic)
        return mnemonic;
    mnemonic = HD_NEW(l->arena, hd_ptx_mnemonic);
    const char *problem = hd_ptx_split_mnemonic(l->arena, text, strlen(text), mnemonic);
    if (problem)
        hd_ptx_fail(l, "%s", problem);
    hd_map_put_text(known, mnemonic->text, strlen(text), mnemonic);
    return mnemonic;
}

hd_ir_inst *hd_ptx_apply(hd_ptx_lowering *l, const char *mnemonic, uint32_t count,
                         hd_ir_inst *const *sources)
{
    enum { MOST_SOURCES = 5 };
    if (count > MOST_SOURCES)
        hd_ptx_fail(l, "%s has too many operands", mnemonic);
    hd_ir_inst *values[MOST_SOURCES + 1] = {0};
    hd_ptx_operand operands[MOST_SOURCES + 1];
    for (uint32_t i = 0; i <= count; i++) {
        values[i] = i ? sources[i - 1] : NULL;
        operands[i] = (hd_ptx_operand){.kind = HD_PTX_VALUE, .value = &values[i]};
    }
    hd_ptx_instruction inst = *l->inst;
    inst.mnemonic = intern_mnemonic(l, mnemonic);
    inst.operands = operands;
    inst.operand_count = count + 1;
    inst.guard = NULL;
    hd_ptx_lowering inner = *l;
    inner.inst = &inst;
    bool was_applying = l->frame->applying;
    l->frame->applying = true;
    lower_unguarded(&inner);
    l->frame->applying = was_applying;
    return values[0];
}
