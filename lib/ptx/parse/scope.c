/* Names and their scopes. A table maps each name to its innermost binding. */
#include "ptx/parse/parser.h"

void hd_ptx_open_scope(hd_ptx_parser *p)
{
    if (p->depth > HD_PTX_MAX_NESTING)
        hd_ptx_reject(p, "nested beyond the limit of %d levels", HD_PTX_MAX_NESTING);
    p->depth++;
    p->scopes[p->depth] = (hd_ptx_scope){.first_label_use = p->label_uses.count,
                                         .range_depth = p->scopes[p->depth - 1].range_depth};
}

/* Inline assembly repeats its labels in sibling scopes, and may branch forward to them, so a use is
 * settled only when a scope around it closes. */
static void resolve_labels(hd_ptx_parser *p)
{
    uint32_t kept = p->scopes[p->depth].first_label_use;
    for (uint32_t i = kept; i < p->label_uses.count; i++) {
        const hd_ptx_label_use *use = &p->label_uses.items[i];
        const hd_ptx_binding *label = hd_map_get_text(&p->labels, use->name.text, use->name.length);
        if (label && label->depth == p->depth) {
            use->operand->index = label->index;
        } else if (p->depth > 1) {
            p->label_uses.items[kept++] = *use;
        } else {
            p->statement_line = use->name.line;
            p->statement_offset = use->statement_offset;
            hd_ptx_reject(p, "the label %.*s is not defined", HD_TOKEN_TEXT(use->name));
        }
    }
    p->label_uses.count = kept;
}

void hd_ptx_close_scope(hd_ptx_parser *p)
{
    resolve_labels(p);
    for (hd_ptx_binding *binding = p->scopes[p->depth].bindings, *next; binding; binding = next) {
        next = binding->next_in_scope;
        if (binding->shadowed)
            hd_map_put_text(binding->table, binding->name, binding->length, binding->shadowed);
        else
            hd_map_remove_text(binding->table, binding->name, binding->length);
        binding->next_in_scope = p->free_bindings;
        p->free_bindings = binding;
    }
    p->depth--;
}

hd_ptx_binding *hd_ptx_bind(hd_ptx_parser *p, hd_map *table, const hd_ptx_token *name,
                            uint32_t depth)
{
    /* A function's name is bound after its parameters, but lies outside their scope. */
    hd_ptx_binding *shadowed = hd_map_get_text(table, name->text, name->length), *inner = NULL;
    for (; shadowed && shadowed->depth > depth; shadowed = shadowed->shadowed)
        inner = shadowed;
    if (shadowed && shadowed->depth == depth && !hd_ptx_token_is(name, HD_TOKEN_NAME, "_"))
        hd_ptx_reject(p, "%.*s is declared twice", HD_TOKEN_TEXT(*name));
    hd_ptx_binding *binding = p->free_bindings;
    if (binding)
        p->free_bindings = binding->next_in_scope;
    else
        binding = HD_NEW(&p->scratch, hd_ptx_binding);
    *binding = (hd_ptx_binding){.shadowed = shadowed,
                                .next_in_scope = p->scopes[depth].bindings,
                                .table = table,
                                .name = name->text,
                                .length = name->length,
                                .depth = depth};
    p->scopes[depth].bindings = binding;
    if (inner)
        inner->shadowed = binding;
    else
        hd_map_put_text(table, name->text, name->length, binding);
    return binding;
}

hd_ptx_token hd_ptx_numbered_name(hd_ptx_parser *p, const hd_ptx_token *prefix, uint32_t number)
{
    hd_ptx_token name = *prefix;
    name.text = hd_arena_printf(&p->scratch, "%.*s%u", (int)prefix->length, prefix->text, number);
    name.length = (uint32_t)strlen(name.text);
    return name;
}

/* The innermost declaration such as %r<9> that covers the name. */
static const hd_ptx_binding *find_range(const hd_ptx_parser *p, const hd_ptx_token *name)
{
    const hd_ptx_binding *best = NULL;
    uint64_t number = 0, weight = 1;
    for (uint32_t length = name->length - 1; length && weight <= HD_PTX_MAX_REGISTERS; length--) {
        char digit = name->text[length];
        if (digit < '0' || digit > '9')
            break;
        number += weight * (uint64_t)(digit - '0');
        weight *= 10;
        char before = name->text[length - 1];
        if ((digit == '0' && weight > 10) || (before >= '0' && before <= '9' && !p->numbered_range))
            continue;
        const hd_ptx_binding *range = hd_map_get_text(&p->ranges, name->text, length);
        while (range && number >= range->count)
            range = range->shadowed;
        if (range && (!best || range->depth > best->depth))
            best = range;
    }
    return best;
}

/* A name in a range gets a binding of its own at first use, so unused ones cost nothing. */
const hd_ptx_binding *hd_ptx_look_up(hd_ptx_parser *p, const hd_ptx_token *name)
{
    const hd_ptx_binding *binding = hd_map_get_text(&p->names, name->text, name->length);
    if (!binding || binding->depth < p->scopes[p->depth].range_depth) {
        const hd_ptx_binding *range = find_range(p, name);
        if (range && (!binding || range->depth > binding->depth))
            binding = hd_ptx_instantiate(p, range->range, name, range->depth);
    }
    if (!binding && p->index)
        binding = hd_ptx_import(p, name);
    /* An index knows the names that come later in the text too. */
    if (p->index && binding && !binding->depth && binding->symbol->declared_at > name->offset)
        return NULL;
    if (binding && !binding->depth && binding->symbol)
        hd_ptx_mark(p, HD_PTX_SPAN_NAME, name->offset, name->offset + name->length, binding->symbol,
                    0);
    return binding;
}

void hd_ptx_use_label(hd_ptx_parser *p, const hd_ptx_token *name, hd_ptx_operand *operand)
{
    *operand = (hd_ptx_operand){.kind = HD_PTX_LABEL};
    HD_PUSH(&p->scratch, p->label_uses, (hd_ptx_label_use){*name, p->statement_offset, operand});
}

hd_ptx_symbol *hd_ptx_new_symbol(hd_ptx_parser *p, const hd_ptx_symbol *model,
                                 const hd_ptx_token *name)
{
    hd_ptx_symbol *symbol = HD_NEW(p->arena, hd_ptx_symbol);
    *symbol = *model;
    symbol->name = hd_arena_strndup(p->arena, name->text, name->length);
    symbol->id = p->module->symbol_count++;
    symbol->line = p->statement_line;
    symbol->declared_at = symbol->text_offset = p->statement_offset;
    return symbol;
}

static void redeclare(hd_ptx_parser *p, hd_ptx_symbol *symbol, const hd_ptx_symbol *model)
{
    if (symbol->kind != model->kind || symbol->space != model->space)
        hd_ptx_reject(p, "%.200s was declared as something else on line %u", symbol->name,
                      symbol->line);
    if (!model->defined)
        return;
    if (symbol->defined)
        hd_ptx_reject(p, "%.200s is already defined on line %u", symbol->name, symbol->line);
    hd_ptx_symbol earlier = *symbol;
    *symbol = *model;
    symbol->name = earlier.name;
    symbol->id = earlier.id;
    symbol->declared_at = earlier.declared_at;
    symbol->address_taken = earlier.address_taken;
    symbol->function = earlier.function;
    symbol->line = p->statement_line;
    symbol->text_offset = p->statement_offset;
}

hd_ptx_symbol *hd_ptx_declare(hd_ptx_parser *p, const hd_ptx_symbol *model,
                              const hd_ptx_token *name, uint32_t depth)
{
    hd_ptx_module *module = p->module;
    hd_ptx_symbol *symbol =
        depth ? NULL : hd_map_get_text(&module->globals, name->text, name->length);
    if (symbol) {
        redeclare(p, symbol, model);
    } else {
        symbol = hd_ptx_new_symbol(p, model, name);
        hd_ptx_bind(p, &p->names, name, depth)->symbol = symbol;
        if (!depth)
            hd_map_put_text(&module->globals, symbol->name, name->length, symbol);
        bool in_memory = symbol->space == HD_IR_GLOBAL || symbol->space == HD_IR_CONSTANT;
        if (in_memory && p->index)
            hd_ptx_give_up(p);
        if (in_memory)
            HD_PUSH(p->arena, module->variables, symbol);
        /* The loader knows variables by name. No name in the text can have this form. */
        if (in_memory && depth)
            symbol->name = hd_arena_printf(p->arena, "%s.%u", symbol->name, symbol->id);
    }
    if (!depth)
        hd_ptx_mark(p, HD_PTX_SPAN_NAME, name->offset, name->offset + name->length, symbol, 0);
    return symbol;
}

hd_ptx_symbol *hd_ptx_parse_symbol(hd_ptx_parser *p)
{
    hd_ptx_token name = hd_ptx_expect_name(p);
    const hd_ptx_binding *binding = hd_ptx_look_up(p, &name);
    if (!binding || !binding->symbol)
        hd_ptx_reject(p, "no variable or function %.*s is declared", HD_TOKEN_TEXT(name));
    return binding->symbol;
}

void hd_ptx_refer(hd_ptx_parser *p, hd_ptx_function *user, hd_ptx_symbol *symbol)
{
    if (symbol->last_user != user)
        HD_PUSH(p->arena, user->references, symbol);
    symbol->last_user = user;
}
