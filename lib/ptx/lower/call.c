/* Calls and returns. An indirect call compares its pointer with each function that it may mean. */
#include "ptx/lower/frame.h"

#include <cuda.h>
#include <stdarg.h>
#include <stdio.h>

typedef HD_VECTOR(hd_ir_inst *) values;

/* The lists of a call instruction. */
typedef struct call_site {
    hd_ptx_operand results, arguments;
} call_site;

/* Appends the values in which `operand` travels. */
static void send(hd_ptx_lowering *l, const hd_ptx_operand *operand, uint32_t size,
                 const hd_ptx_pieces *plan, values *out)
{
    hd_ptx_pieces view = operand ? hd_ptx_view(l, operand, size) : (hd_ptx_pieces){0};
    for (uint32_t i = 0; i < plan->count; i++) {
        hd_ir_inst *value = hd_ptx_gather(l->b, &view, plan->items[i].offset, plan->items[i].type);
        HD_PUSH(l->arena, *out, value);
    }
}

/* Returns what is left of `in`. */
static hd_ir_inst **receive(hd_ptx_lowering *l, const hd_ptx_operand *operand,
                            const hd_ptx_pieces *plan, hd_ir_inst **in)
{
    hd_ptx_pieces view = {HD_NEW_ARRAY(l->arena, hd_ptx_piece, plan->count), plan->count, 0};
    for (uint32_t i = 0; i < plan->count; i++) {
        view.items[i] = plan->items[i];
        view.items[i].value = *in++;
    }
    hd_ptx_assign(l, operand, &view);
    return in;
}

void hd_ptx_receive_arguments(hd_ptx_lowering *l)
{
    const hd_ptx_routine *routine = l->frame->routine;
    if (routine->function->symbol->kind == HD_PTX_KERNEL)
        return;
    hd_ir_inst **arguments = HD_NEW_ARRAY(l->arena, hd_ir_inst *, routine->ir->parameters.count);
    for (uint32_t i = 0; i < routine->ir->parameters.count; i++)
        arguments[i] = hd_ir_arg(l->b, i);
    hd_ptx_check_stack(l); /* before a parameter is stored in the frame */
    for (uint32_t i = 0; i < routine->function->parameters.count; i++)
        arguments = receive(l, &routine->function->parameters.items[i].operand,
                            &routine->parameters[i], arguments);
}

void hd_ptx_emit_return(hd_ptx_lowering *l)
{
    const hd_ptx_routine *routine = l->frame->routine;
    const hd_ptx_formals *formals = &routine->function->results;
    values results = {0};
    for (uint32_t i = 0; i < formals->count; i++)
        send(l, &formals->items[i].operand, 0, &routine->results[i], &results);
    hd_ir_emit(l->b, routine->function->symbol->kind == HD_PTX_KERNEL ? HD_IR_EXIT : HD_IR_RETURN,
               HD_IR_VOID, 0, results.count, results.items);
}

static bool is_unsized(const hd_ptx_formal *formal)
{
    return formal->operand.kind == HD_PTX_SYMBOL && formal->operand.symbol->unsized;
}

/* Scalars below 32 bits may be passed as 32 bits. */
static bool list_fits(const hd_ptx_lowering *l, const hd_ptx_operand *list,
                      const hd_ptx_formals *formals)
{
    bool may_omit = formals->count && is_unsized(&formals->items[formals->count - 1]);
    if (list->count != formals->count && !(may_omit && list->count + 1U == formals->count))
        return false;
    for (uint32_t i = 0; i < list->count; i++) {
        const hd_ptx_operand *item = &list->items[i];
        uint64_t size = formals->items[i].size;
        if (item->kind == HD_PTX_SYMBOL)
            size = item->symbol->size;
        else if (item->kind == HD_PTX_REGISTER)
            size = hd_ptx_types[hd_ptx_register_type(l, item)].bits / 8;
        if (!is_unsized(&formals->items[i]) && HD_MAX(size, 4) != HD_MAX(formals->items[i].size, 4))
            return false;
    }
    return true;
}

static void call_defined(hd_ptx_lowering *l, const hd_ptx_routine *callee, const call_site *site)
{
    const hd_ptx_formals *formals = &callee->function->parameters;
    values arguments = {0};
    for (uint32_t i = 0; i < formals->count; i++)
        send(l, i < site->arguments.count ? &site->arguments.items[i] : NULL,
             formals->items[i].size, &callee->parameters[i], &arguments);
    if (hd_ptx_takes_stack(callee))
        HD_PUSH(l->arena, arguments, hd_ir_get(l->b, l->frame->top));
    hd_ir_inst *result = hd_ir_call(l->b, callee->ir, arguments.items);
    hd_ir_inst **results = HD_NEW_ARRAY(l->arena, hd_ir_inst *, callee->ir->results.count);
    for (uint32_t i = 0; i < callee->ir->results.count; i++)
        results[i] = result = result->next;
    for (uint32_t i = 0; i < site->results.count; i++)
        results = receive(l, &site->results.items[i], &callee->results[i], results);
}

static hd_ptx_pieces extern_plan(hd_ptx_lowering *l, const hd_ptx_formal *formal)
{
    if (formal->operand.kind == HD_PTX_SYMBOL)
        return hd_ptx_aligned_pieces(l->arena, formal->operand.symbol);
    hd_ptx_symbol whole = {.size = formal->size, .alignment = formal->size};
    return hd_ptx_aligned_pieces(l->arena, &whole);
}

static bool call_undefined(hd_ptx_lowering *l, const hd_ptx_function *callee, const call_site *site)
{
    values arguments = {0};
    for (uint32_t i = 0; i < site->arguments.count; i++) {
        const hd_ptx_formal *formal = &callee->parameters.items[i];
        hd_ptx_pieces plan = extern_plan(l, formal);
        send(l, &site->arguments.items[i], formal->size, &plan, &arguments);
        hd_ptx_check_size(l);
    }
    hd_ptx_extern_call call = {callee->symbol->name, arguments.items, arguments.count, NULL};
    if (!hd_ptx_call_extern(l, &call))
        return false;
    if (site->results.count > (call.result != NULL))
        hd_ptx_fail(l, "%.200s is declared with a result that it does not have", call.name);
    if (site->results.count) {
        hd_ir_inst *result = call.result->type == HD_IR_I1
                                 ? resize(l->b, HD_IR_I32, false, call.result)
                                 : call.result;
        hd_ptx_piece whole = {.type = result->type, .value = result};
        hd_ptx_assign(l, site->results.items, &(hd_ptx_pieces){&whole, 1, 1});
    }
    return true;
}

/* Returns false if the function is not defined, here or by Heddle. */
static bool call_function(hd_ptx_lowering *l, const hd_ptx_function *callee, const call_site *site)
{
    if (!list_fits(l, &site->arguments, &callee->parameters) ||
        (site->results.count && !list_fits(l, &site->results, &callee->results)))
        hd_ptx_fail(l, "the call does not match the declaration of %.200s", callee->symbol->name);
    const hd_ptx_routine *routine = hd_map_get(&l->frame->compilation->routines, (uintptr_t)callee);
    if (!routine->ir)
        return call_undefined(l, callee, site);
    call_defined(l, routine, site);
    return true;
}

void hd_ptx_emit_fault(hd_ir_builder *b, int status, const char *format, ...)
{
    /* The text travels as constants, so that cached code needs nothing beside it. */
    uint64_t text[HD_IR_FAULT_WORDS] = {0};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf((char *)text, sizeof text, format, arguments);
    va_end(arguments);
    hd_ir_inst *words[HD_IR_FAULT_WORDS];
    uint32_t count = 0;
    for (; count < HD_IR_FAULT_WORDS && text[count]; count++)
        words[count] = constant(b, HD_IR_I64, text[count]);
    hd_ir_call_helper(b, HD_HELPER_FAULT, (uint32_t)status, count, words, HD_IR_VOID, 0);
}

void hd_ptx_fault_in_callee(hd_ir_builder *b, int status, const hd_ptx_function *callee,
                            const char *reason)
{
    hd_ptx_emit_fault(b, status, "an indirect call reached %.200s, which cannot run: %s",
                      callee->symbol->name, reason);
    trap(b, status);
}

static void call_indirectly(hd_ptx_lowering *l, const hd_ptx_operand *pointer,
                            const hd_ptx_function *targets, const call_site *site)
{
    hd_ir_builder *b = l->b;
    hd_ir_inst *handle = hd_ptx_read(l, pointer, HD_PTX_U64);
    hd_ir_block *after = new_block(b);
    for (uint32_t i = 0; i < targets->references.count; i++) {
        const hd_ptx_symbol *candidate = targets->references.items[i];
        hd_ir_block *otherwise =
            begin_if(b, binary(b, HD_IR_EQ, handle, hd_ptx_function_handle(l, candidate)));
        if (call_function(l, candidate->function, site)) {
            hd_ir_jump(b, after);
        } else {
            char reason[64];
            snprintf(reason, sizeof reason, "line %u only declares it", candidate->line);
            hd_ptx_fault_in_callee(b, CUDA_ERROR_INVALID_PC, candidate->function, reason);
        }
        b->block = otherwise;
        hd_ptx_check_size(l);
    }
    trap(b, CUDA_ERROR_INVALID_PC);
    b->block = after;
    l->frame->epoch++; /* with no candidate, nothing dominates what follows */
}

void hd_ptx_lower_call(hd_ptx_lowering *l)
{
    hd_ptx_take(l, "uni");
    call_site site = {0};
    uint32_t next = 0;
    if (l->inst->operands[0].kind == HD_PTX_LIST)
        site.results = l->inst->operands[next++];
    const hd_ptx_operand *callee = hd_ptx_operand_at(l, next++);
    if (next < l->inst->operand_count && l->inst->operands[next].kind == HD_PTX_LIST)
        site.arguments = l->inst->operands[next++];
    if (callee->kind == HD_PTX_SYMBOL && callee->symbol->kind == HD_PTX_FUNCTION) {
        hd_ptx_expect_operands(l, next);
        if (!call_function(l, callee->symbol->function, &site))
            hd_ptx_fail_undefined(l, callee->symbol);
        return;
    }
    hd_ptx_expect_operands(l, next + 1);
    const hd_ptx_operand *targets = &l->inst->operands[next];
    if (callee->kind != HD_PTX_REGISTER || targets->kind != HD_PTX_SYMBOL ||
        targets->symbol->function->symbol->kind != HD_PTX_CALL_TARGETS)
        hd_ptx_fail(l, "an indirect call takes a register, and a prototype or a list of targets");
    call_indirectly(l, callee, targets->symbol->function, &site);
}
