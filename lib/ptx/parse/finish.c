/* What can be settled only once the whole module is read: call targets, and the description. */
#include "ptx/parse/parser.h"

/* Errors from now on are about this symbol's declaration. */
static void blame(hd_ptx_parser *p, const hd_ptx_symbol *symbol)
{
    p->statement_line = symbol->line;
    p->statement_offset = symbol->text_offset;
}

/* The sizes of the results and parameters, as a key. Small scalars travel as 32 bits. */
static const char *signature(hd_ptx_parser *p, const hd_ptx_function *function, size_t *length)
{
    uint32_t results = function->results.count, count = results + function->parameters.count;
    uint32_t *key = HD_NEW_ARRAY(&p->scratch, uint32_t, count + 1);
    for (uint32_t i = 0; i < count; i++) {
        const hd_ptx_formal *formal =
            i < results ? &function->results.items[i] : &function->parameters.items[i - results];
        key[i] = HD_MAX(formal->size, 4);
    }
    key[count] = results;
    *length = (count + 1) * sizeof *key;
    return (const char *)key;
}

/* The first prototype with a signature lists the functions that fit; the others share its list. */
static void match_prototypes(hd_ptx_parser *p)
{
    hd_map prototypes = {.arena = &p->scratch};
    size_t length;
    for (uint32_t i = 0; i < p->module->functions.count; i++) {
        hd_ptx_function *function = p->module->functions.items[i];
        if (!function->is_prototype)
            continue;
        const char *key = signature(p, function, &length);
        hd_ptx_function *first = hd_map_get_text(&prototypes, key, length);
        if (first)
            function->symbol->function = first;
        else
            hd_map_put_text(&prototypes, key, length, function);
    }
    for (uint32_t i = 0; i < p->module->functions.count; i++) {
        const hd_ptx_symbol *symbol = p->module->functions.items[i]->symbol;
        if (symbol->kind == HD_PTX_FUNCTION && symbol->address_taken) /* through an alias too */
            symbol->function->symbol->address_taken = true;
    }
    for (uint32_t i = 0; prototypes.count && i < p->module->functions.count; i++) {
        hd_ptx_function *function = p->module->functions.items[i];
        hd_ptx_symbol *symbol = function->symbol;
        if (symbol->kind != HD_PTX_FUNCTION || !symbol->address_taken ||
            symbol->function != function)
            continue;
        const char *key = signature(p, function, &length);
        hd_ptx_function *prototype = hd_map_get_text(&prototypes, key, length);
        if (prototype)
            hd_ptx_refer(p, prototype, symbol);
    }
}

static hd_ptx_variable describe_variable(hd_ptx_parser *p, const hd_ptx_symbol *symbol)
{
    hd_ptx_variable variable = {.name = symbol->name,
                                .storage = symbol->storage,
                                .size = symbol->size,
                                .alignment = symbol->alignment,
                                .sampler = symbol->sampler};
    hd_ptx_initializer *initializer = symbol->initializer;
    if (!initializer)
        return variable;
    blame(p, symbol);
    for (uint32_t i = 0; i < initializer->targets.count; i++) {
        const hd_ptx_symbol *target = initializer->targets.items[i];
        if (target->kind != HD_PTX_VARIABLE)
            initializer->relocations.items[i].symbol = target->function->symbol->name;
        else if (!target->defined)
            hd_ptx_reject(p, "the variable %.200s is not defined", target->name);
    }
    /* The host reads a managed variable with no call that could be refused. */
    if (symbol->missing && symbol->storage == HD_PTX_MANAGED)
        hd_ptx_reject(p, "the function %.200s is not defined", symbol->missing->name);
    variable.missing = symbol->missing ? symbol->missing->name : NULL;
    variable.initial = initializer->bytes;
    variable.initial_size = initializer->size;
    variable.relocations = initializer->relocations.items;
    variable.relocation_count = initializer->relocations.count;
    return variable;
}

static void describe_kernel(hd_ptx_parser *p, hd_ptx_function *function, hd_ptx_reach *reach)
{
    hd_ptx_kernel *kernel = &function->kernel;
    kernel->name = function->symbol->name;
    kernel->line = function->symbol->line;
    if (function->is_unread)
        return;
    kernel->parameter_count = function->parameters.count;
    hd_ptx_parameter *parameters =
        HD_NEW_ARRAY(p->arena, hd_ptx_parameter, kernel->parameter_count);
    for (uint32_t i = 0; i < kernel->parameter_count; i++) {
        const hd_ptx_formal *formal = &function->parameters.items[i];
        parameters[i] = (hd_ptx_parameter){formal->operand.symbol->offset, formal->size};
    }
    kernel->parameters = parameters;
    kernel->services = function->services;

    bool callees_have_frames = function->stack_bytes > hd_round_up(function->frame_bytes, 16);
    kernel->local_bytes = callees_have_frames ? function->stack_bytes : function->frame_bytes;
    hd_ptx_find_reach(&p->scratch, function, true, reach);
    kernel->shared_bytes = (uint32_t)hd_ptx_place_shared(reach, 0, NULL).dynamic_at;
    /* This search is the one step whose time can grow faster than the text. */
    blame(p, function->symbol);
    if (reach->steps > HD_PTX_MAX_LAYOUT_STEPS)
        hd_ptx_reject(p,
                      "the calls that lead to shared variables, summed over the kernels, are "
                      "above the limit of %d",
                      HD_PTX_MAX_LAYOUT_STEPS);
}

void hd_ptx_finish_slice(hd_ptx_parser *p)
{
    hd_ptx_lay_out(p->module, &p->scratch);
    describe_kernel(p, p->module->functions.items[0], &(hd_ptx_reach){0});
}

void hd_ptx_finish_module(hd_ptx_parser *p)
{
    hd_ptx_module *module = p->module;
    if (!module->is_index) {
        match_prototypes(p);
        hd_ptx_lay_out(module, &p->scratch);
    }
    hd_ptx_find_missing(module, &p->scratch);

    HD_VECTOR(hd_ptx_variable) variables = {0};
    for (uint32_t i = 0; i < module->variables.count; i++) {
        hd_ptx_symbol *symbol = module->variables.items[i];
        if (symbol->defined)
            HD_PUSH(p->arena, variables, describe_variable(p, symbol));
        if (symbol->defined && symbol->space == HD_IR_CONSTANT)
            HD_PUSH(p->arena, module->constants, symbol);
    }

    HD_VECTOR(hd_ptx_kernel) kernels = {0};
    HD_VECTOR(const char *) names = {0};
    hd_ptx_reach reach = {0};
    for (uint32_t i = 0; i < module->functions.count; i++) {
        hd_ptx_function *function = module->functions.items[i];
        hd_ptx_symbol *symbol = function->symbol;
        if (symbol->kind == HD_PTX_KERNEL && symbol->defined) {
            describe_kernel(p, function, &reach);
            symbol->offset = kernels.count;
            HD_PUSH(p->arena, kernels, function->kernel);
        } else if (symbol->kind != HD_PTX_CALL_TARGETS && symbol->function == function &&
                   (symbol->defined || symbol->address_taken || module->is_index)) {
            /* An undefined one has a handle too, so that a call through it can name it. */
            HD_PUSH(p->arena, names, symbol->name);
        }
    }
    module->contents.variables = variables.items;
    module->contents.variable_count = variables.count;
    module->contents.kernels = kernels.items;
    module->contents.kernel_count = kernels.count;
    module->contents.functions = names.items;
    module->contents.function_count = names.count;
}
