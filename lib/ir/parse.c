/* Reads what print.c writes, a line at a time. The result still needs validating. */
#include "ir/builder.h"
#include "ir/names.h"
#include "ir/passes.h"
#include "util/map.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCKS = 1 << 24 };

typedef struct parser {
    hd_arena *arena;
    const char *at, *error;
    uint32_t line;
    hd_ir_program *program;
    hd_ir_function *function;
    hd_ir_builder builder;
    hd_map values, op_names;
    HD_VECTOR(hd_ir_inst *) operands, placeholders;
    HD_VECTOR(hd_ir_block *) unlisted; /* blocks whose label names no predecessors */
} parser;

static void fail(parser *p, const char *error)
{
    if (!p->error)
        p->error = error;
}

static char peek(parser *p)
{
    p->at += strspn(p->at, " \t\r,");
    if (*p->at == ';')
        p->at += strcspn(p->at, "\n");
    return p->error ? '\0' : *p->at;
}

static bool accept(parser *p, char mark)
{
    bool found = peek(p) == mark;
    p->at += found;
    return found;
}

static size_t word_length(parser *p)
{
    size_t length = 0;
    while (peek(p) && (isalnum((unsigned char)p->at[length]) || p->at[length] == '_'))
        length++;
    return length;
}

static bool accept_word(parser *p, const char *word)
{
    size_t length = word_length(p);
    bool found = length == strlen(word) && !memcmp(p->at, word, length);
    p->at += found ? length : 0;
    return found;
}

static int accept_one_of(parser *p, const char *const *words)
{
    for (int i = 0; words[i]; i++)
        if (accept_word(p, words[i]))
            return i;
    return -1;
}

static uint64_t number(parser *p)
{
    if (!isdigit((unsigned char)peek(p)) && peek(p) != '-') {
        fail(p, "expected a number");
        return 0;
    }
    char *end;
    uint64_t value = strtoull(p->at, &end, 0);
    if (end == p->at)
        fail(p, "expected a number");
    p->at = end;
    return value;
}

static const char *quoted(parser *p)
{
    size_t length = accept(p, '"') ? strcspn(p->at, "\"\n") : 0;
    if (p->at[length] != '"') {
        fail(p, "expected a string");
        return "";
    }
    char *text = hd_arena_alloc(p->arena, length + 1, 1), *out = text;
    for (size_t i = 0; i < length; i++) {
        *out++ = p->at[i];
        if (p->at[i] == '\\' && i + 2 < length) {
            out[-1] = (char)strtol((char[]){p->at[i + 1], p->at[i + 2], '\0'}, NULL, 16);
            i += 2;
        }
    }
    p->at += length + 1;
    return text;
}

static hd_ir_block *block_reference(parser *p)
{
    uint64_t index = number(p);
    if (index >= MOST_BLOCKS) {
        fail(p, "too many blocks");
        index = 0;
    }
    while (p->function->blocks.count <= index)
        hd_ir_new_block(p->function);
    return p->function->blocks.items[index];
}

/* A value that is used before it is defined gets a placeholder, which forwards to it later. */
static hd_ir_inst *value_reference(parser *p)
{
    uint64_t name = number(p);
    hd_ir_inst *value = hd_map_get(&p->values, name);
    if (!value) {
        value = HD_NEW(p->arena, hd_ir_inst);
        hd_map_put(&p->values, name, value);
        HD_PUSH(p->arena, p->placeholders, value);
    }
    return value;
}

static void define_value(parser *p, uint64_t name, hd_ir_inst *inst)
{
    hd_ir_inst *earlier = hd_map_get(&p->values, name);
    if (earlier && earlier->block)
        fail(p, "a value is defined twice");
    else if (earlier)
        earlier->replacement = inst;
    hd_map_put(&p->values, name, inst);
}

static void parse_opcode(parser *p, hd_ir_inst *inst)
{
    size_t length = word_length(p);
    const hd_ir_op_info *info = hd_map_get_text(&p->op_names, p->at, length);
    if (!info) {
        fail(p, "unknown operation");
        return;
    }
    p->at += length;
    inst->op = (uint8_t)(info - hd_ir_ops);
    for (int found; accept(p, '.');) {
        if ((found = accept_one_of(p, hd_ir_space_names)) >= 0)
            inst->space = (uint8_t)found;
        else if ((found = accept_one_of(p, hd_ir_order_names)) >= 0)
            inst->order = (uint8_t)found;
        else
            fail(p, "expected a space or an order");
    }
    if (inst->op == HD_IR_SPECIAL) {
        inst->imm = (uint64_t)accept_one_of(p, hd_ir_special_names);
    } else if (inst->op == HD_IR_HELPER) {
        while (inst->imm < HD_HELPER_COUNT && !accept_word(p, hd_ir_helpers[inst->imm].text))
            inst->imm++;
    } else if (isdigit((unsigned char)peek(p)) || peek(p) == '-') {
        inst->imm = number(p);
    }
    if (inst->op == HD_IR_CONST)
        inst->imm &= hd_low_bits(hd_ir_bits(inst->type));
}

static void parse_instruction(parser *p)
{
    hd_ir_inst parsed = {0};
    hd_ir_block *block = p->builder.block;
    bool named = accept(p, '%');
    uint64_t name = named ? number(p) : 0;
    int type = named && accept(p, ':') ? accept_one_of(p, hd_ir_type_names) : HD_IR_VOID;
    if (type < 0 || (named && !accept(p, '=')))
        fail(p, "expected %number:type =");
    parsed.type = (uint8_t)HD_MAX(type, 0);
    parse_opcode(p, &parsed);
    for (p->operands.count = 0; accept(p, '%');)
        HD_PUSH(p->arena, p->operands, value_reference(p));
    while (block->successor_count < 2 && accept(p, '^'))
        block->successors[block->successor_count++] = block_reference(p);
    parsed.modifier = accept(p, '~') ? (uint32_t)number(p) : 0;
    parsed.location = accept(p, '@') ? (uint32_t)number(p) : 0;
    parsed.operands = p->operands.items;
    parsed.operand_count = p->operands.count;
    hd_ir_inst *inst = hd_ir_clone(&p->builder, &parsed);
    if (inst->op == HD_IR_RESULT && inst->operand_count)
        inst->operands[0]->result_count++;
    if (named)
        define_value(p, name, inst);
}

static void parse_label(parser *p)
{
    hd_ir_block *block = p->builder.block = block_reference(p);
    if (!accept(p, ':') || block->first)
        fail(p, "expected a new block's label");
    if (peek(p) != '^')
        HD_PUSH(p->arena, p->unlisted, block);
    while (accept(p, '^'))
        HD_PUSH(p->arena, block->predecessors, block_reference(p));
}

static void finish_function(parser *p)
{
    for (uint32_t i = 0; i < p->placeholders.count; i++)
        if (!p->placeholders.items[i]->replacement)
            fail(p, "the function above uses a value that it does not define");
    if (!p->function || p->error)
        return;
    hd_ir_resolve_function(p->function);
    bool *unlisted = HD_NEW_ARRAY(p->arena, bool, p->function->blocks.count);
    while (p->unlisted.count)
        unlisted[p->unlisted.items[--p->unlisted.count]->index] = true;
    HD_IR_FOR_BLOCKS (block, p->function)
        for (uint32_t i = 0; i < block->successor_count; i++)
            if (unlisted[block->successors[i]->index])
                HD_PUSH(p->arena, block->successors[i]->predecessors, block);
    p->placeholders.count = 0;
    hd_map_free(&p->values);
}

static void parse_location(parser *p)
{
    if (number(p) != p->program->locations.count)
        fail(p, "locations are numbered from 1");
    hd_ir_location location = {.ptx_line = (uint32_t)number(p)};
    if (peek(p) == '"') {
        location.file = quoted(p);
        location.line = (uint32_t)number(p);
    }
    HD_PUSH(p->arena, p->program->locations, location);
}

static void parse_function_line(parser *p)
{
    int type;
    if (accept(p, '^'))
        parse_label(p);
    else if (accept_word(p, "parameters"))
        while ((type = accept_one_of(p, hd_ir_type_names)) > 0)
            HD_PUSH(p->arena, p->function->parameters, (hd_ir_type)type);
    else if (accept_word(p, "results"))
        while ((type = accept_one_of(p, hd_ir_type_names)) > 0)
            HD_PUSH(p->arena, p->function->results, (hd_ir_type)type);
    else if (accept_word(p, "variables"))
        while ((type = accept_one_of(p, hd_ir_type_names)) > 0)
            hd_ir_new_variable(p->function, (hd_ir_type)type);
    else
        parse_instruction(p);
}

static void parse_line(parser *p)
{
    if (peek(p) == '%' && p->function) {
        parse_instruction(p);
    } else if (accept_word(p, "location")) {
        parse_location(p);
    } else if (accept_word(p, "shared_bytes")) {
        p->program->shared_bytes = (uint32_t)number(p);
    } else if (accept_word(p, "local_bytes")) {
        p->program->local_bytes = (uint32_t)number(p);
    } else if (accept_word(p, "parameter_bytes")) {
        p->program->parameter_bytes = (uint32_t)number(p);
    } else if (accept_word(p, "open_stack")) {
        p->program->open_stack = true;
    } else if (accept_word(p, "import")) {
        HD_PUSH(p->arena, p->program->symbols, (hd_ir_symbol){quoted(p)});
    } else if (accept_word(p, "function")) {
        finish_function(p);
        p->function = hd_ir_new_function(p->program, quoted(p));
        p->builder.block = p->function->blocks.items[0];
    } else if (p->function) {
        parse_function_line(p);
    }
}

static void parse_program(void *argument)
{
    parser *p = argument;
    p->program = hd_ir_new_program(p->arena);
    for (size_t op = 0; op < HD_IR_OP_COUNT; op++)
        hd_map_put_text(&p->op_names, hd_ir_ops[op].text, strlen(hd_ir_ops[op].text),
                        (void *)&hd_ir_ops[op]);
    while (peek(p)) {
        p->line++;
        if (peek(p) != '\n')
            parse_line(p);
        if (!accept(p, '\n') && peek(p))
            fail(p, "unexpected text");
    }
    finish_function(p);
    if (!p->function)
        fail(p, "there is no function");
}

hd_ir_program *hd_ir_parse(hd_arena *arena, const char *text, hd_text *log)
{
    parser p = {.arena = arena, .at = text, .values.arena = arena, .op_names.arena = arena};
    if (!hd_arena_try(arena, parse_program, &p))
        fail(&p, "out of memory");
    if (!p.error)
        return p.program;
    hd_text_printf(log, "IR line %u: %s\n", p.line, p.error);
    return NULL;
}
