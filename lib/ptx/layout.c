/* What follows from the call graph: frames, stack depth, recursion and shared memory. */
#include "ptx/isa.h"
#include "ptx/module.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_ALIGNMENT = 16, RED_ZONE_BYTES = 128, WIDEST_ACCESS = 16 };

static uint32_t saturate(uint64_t bytes)
{
    return (uint32_t)HD_MIN(bytes, UINT32_C(1) << 31);
}

static void add_to_frame(hd_ptx_function *function, const hd_ptx_symbols *variables)
{
    for (uint32_t i = 0; i < variables->count; i++) {
        hd_ptx_symbol *variable = variables->items[i];
        if (variable->kind == HD_PTX_CALL_PARAMETER && !variable->address_taken)
            continue;
        if (variable->unsized)
            variable->size = function->unsized_bytes;
        variable->offset = saturate(hd_round_up(function->frame_bytes, variable->alignment));
        function->frame_bytes = saturate(variable->offset + variable->size);
        function->frame_alignment = HD_MAX(function->frame_alignment, variable->alignment);
    }
}

static void lay_out_frames(const hd_ptx_module *module)
{
    hd_ptx_function common = {.frame_alignment = 1};
    add_to_frame(&common, &module->locals);
    for (uint32_t i = 0; i < module->functions.count; i++) {
        hd_ptx_function *function = module->functions.items[i];
        bool is_kernel = function->symbol->kind == HD_PTX_KERNEL;
        function->frame_bytes = is_kernel ? common.frame_bytes : 0;
        function->frame_alignment = is_kernel ? common.frame_alignment : 1;
        add_to_frame(function, &function->frame_variables);
    }
}

/* Tarjan's algorithm for strongly connected components, with a stack of its own so that a long
 * chain of calls cannot overflow the host's. */
typedef struct node {
    hd_ptx_function *function;
    uint32_t number, lowest, next_reference;
    struct node *caller, *below;
} node;

typedef struct call_graph {
    hd_arena *scratch;
    hd_map nodes;
    node *top; /* of the functions whose component is still open */
    uint32_t visits, components;
} call_graph;

static node *enter(call_graph *graph, hd_ptx_function *function, node *caller)
{
    node *entered = HD_NEW(graph->scratch, node);
    graph->visits++;
    *entered = (node){function, graph->visits, graph->visits, 0, caller, graph->top};
    graph->top = entered;
    hd_map_put(&graph->nodes, (uintptr_t)function, entered);
    return entered;
}

/* The room that a frame may take, wherever the one before it ends. */
static uint64_t padded_frame(const hd_ptx_function *function)
{
    if (function->symbol->kind == HD_PTX_KERNEL)
        return hd_round_up(function->frame_bytes, STACK_ALIGNMENT);
    return hd_round_up(function->frame_bytes, STACK_ALIGNMENT) +
           HD_MAX(function->frame_alignment, STACK_ALIGNMENT) - STACK_ALIGNMENT;
}

/* Everything that the component calls is finished already. */
static void close_component(call_graph *graph, const node *root)
{
    uint32_t order = ++graph->components, callee_bytes = 0, callee_depth = 0, services = 0;
    uint64_t own_bytes = 0;
    bool recursive = false, shared = false, stack = false;
    for (node *member = graph->top; member != root->below; member = member->below)
        member->function->order = order;
    for (node *member = graph->top; member != root->below; member = member->below) {
        const hd_ptx_function *function = member->function;
        own_bytes += padded_frame(function);
        if (function->symbol->kind == HD_PTX_FUNCTION && !function->symbol->defined)
            services |= hd_ptx_extern_services(function->symbol->name);
        stack |= function->frame_bytes || function->uses_alloca;
        for (uint32_t i = 0; i < function->references.count; i++) {
            const hd_ptx_function *callee = hd_ptx_callee(function->references.items[i]);
            shared |= !callee || callee->reaches_shared;
            if (!callee)
                continue;
            recursive |= callee->order == order;
            stack |= callee->reaches_stack;
            services |= callee->services;
            callee_bytes = HD_MAX(callee_bytes, callee->stack_bytes);
            callee_depth = HD_MAX(callee_depth, callee->call_depth);
        }
    }
    for (; graph->top != root->below; graph->top = graph->top->below) {
        hd_ptx_function *function = graph->top->function;
        function->recursive = recursive;
        function->services = services;
        function->reaches_shared = shared;
        function->reaches_stack = stack || recursive;
        function->stack_bytes = saturate(own_bytes + callee_bytes);
        function->call_depth = callee_depth + (function->symbol->kind == HD_PTX_FUNCTION);
    }
}

static void visit(call_graph *graph, hd_ptx_function *start)
{
    for (node *at = enter(graph, start, NULL); at;) {
        if (at->next_reference == at->function->references.count) {
            if (at->lowest == at->number)
                close_component(graph, at);
            if (at->caller)
                at->caller->lowest = HD_MIN(at->caller->lowest, at->lowest);
            at = at->caller;
            continue;
        }
        hd_ptx_function *callee =
            hd_ptx_callee(at->function->references.items[at->next_reference++]);
        if (!callee || callee->order)
            continue;
        const node *open = hd_map_get(&graph->nodes, (uintptr_t)callee);
        if (open)
            at->lowest = HD_MIN(at->lowest, open->number);
        else
            at = enter(graph, callee, at);
    }
}

void hd_ptx_lay_out(hd_ptx_module *module, hd_arena *scratch)
{
    call_graph graph = {.scratch = scratch, .nodes.arena = scratch};
    lay_out_frames(module);
    for (uint32_t i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->order)
            visit(&graph, module->functions.items[i]);
}

static int compare_declarations(const void *left, const void *right)
{
    const hd_ptx_symbol *first = *(const hd_ptx_symbol *const *)left;
    const hd_ptx_symbol *second = *(const hd_ptx_symbol *const *)right;
    uint64_t a = (uint64_t)first->declared_at << 32 | first->id;
    uint64_t b = (uint64_t)second->declared_at << 32 | second->id;
    return (a > b) - (a < b);
}

void hd_ptx_find_reach(hd_arena *arena, const hd_ptx_function *kernel, bool only_to_shared,
                       hd_ptx_reach *reach)
{
    reach->seen.arena = arena;
    reach->functions.count = reach->shared.count = 0;
    HD_PUSH(arena, reach->functions, kernel);
    for (uint32_t next = 0; next < reach->functions.count; next++) {
        const hd_ptx_symbols *references = &reach->functions.items[next]->references;
        reach->steps += references->count;
        for (uint32_t i = 0; i < references->count; i++) {
            const hd_ptx_symbol *symbol = references->items[i];
            const hd_ptx_function *callee = hd_ptx_callee(symbol);
            uintptr_t key = callee ? (uintptr_t)callee : (uintptr_t)symbol;
            if ((callee && only_to_shared && !callee->reaches_shared) ||
                hd_map_get(&reach->seen, key) == kernel)
                continue;
            hd_map_put(&reach->seen, key, (void *)kernel);
            if (callee)
                HD_PUSH(arena, reach->functions, callee);
            else
                HD_PUSH(arena, reach->shared, symbol);
        }
    }
    if (reach->shared.count)
        qsort(reach->shared.items, reach->shared.count, sizeof *reach->shared.items,
              compare_declarations);
}

/* Programs read an array of floats as float4, and get away with it where a GPU's compiler happens
 * to place the array well. Heddle's own placing must not be what makes such an access misaligned.
 */
static uint64_t generous_alignment(const hd_ptx_symbol *variable)
{
    uint64_t alignment = variable->alignment;
    while (alignment < WIDEST_ACCESS && 2 * alignment <= variable->size)
        alignment *= 2;
    return alignment;
}

hd_ptx_shared_layout hd_ptx_place_shared(const hd_ptx_reach *reach, uint32_t options,
                                         uint32_t *offsets)
{
    uint64_t end = 0, dynamic_alignment = 1;
    for (uint32_t i = 0; i < reach->shared.count; i++) {
        const hd_ptx_symbol *variable = reach->shared.items[i];
        if (variable->unsized) {
            dynamic_alignment = HD_MAX(dynamic_alignment, HD_MAX(variable->alignment, 16));
            continue;
        }
        end = hd_round_up(end, offsets ? generous_alignment(variable) : variable->alignment);
        if (offsets)
            offsets[i] = saturate(end);
        end = saturate(end + variable->size + (options & HD_PTX_RED_ZONES ? RED_ZONE_BYTES : 0));
    }
    uint32_t reserved = 0;
    for (uint32_t i = 0; offsets && i < reach->functions.count; i++)
        if (reach->functions.items[i]->uses_reserved_shared)
            reserved = HD_PTX_RESERVED_SHARED_BYTES;
    hd_ptx_shared_layout layout = {saturate(reserved ? hd_round_up(end, 16) : end), reserved, 0};
    layout.dynamic_at = hd_round_up(layout.reserved_at + reserved, dynamic_alignment);
    for (uint32_t i = 0; offsets && i < reach->shared.count; i++)
        if (reach->shared.items[i]->unsized)
            offsets[i] = saturate(layout.dynamic_at);
    return layout;
}

const hd_ptx_function *hd_ptx_function_of(const hd_ptx_module *module, const hd_ptx_kernel *kernel)
{
    const hd_ptx_symbol *symbol =
        hd_map_get_text(&module->globals, kernel->name, strlen(kernel->name));
    return symbol->function;
}

uint32_t hd_ptx_shared_regions(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                               uint32_t options, hd_arena *arena, const hd_ptx_region **regions)
{
    assert(!module->is_index);
    hd_ptx_reach reach = {0};
    hd_ptx_find_reach(arena, hd_ptx_function_of(module, kernel), false, &reach);
    uint32_t *offsets = HD_NEW_ARRAY(arena, uint32_t, reach.shared.count), count = 0;
    hd_ptx_shared_layout layout = hd_ptx_place_shared(&reach, options, offsets);
    hd_ptx_region *found = HD_NEW_ARRAY(arena, hd_ptx_region, reach.shared.count + 1);
    for (uint32_t i = 0; i < reach.shared.count; i++) {
        const hd_ptx_symbol *variable = reach.shared.items[i];
        if (!variable->unsized)
            found[count++] = (hd_ptx_region){variable->name, offsets[i], saturate(variable->size)};
    }
    if (layout.reserved_bytes)
        found[count++] =
            (hd_ptx_region){"%reserved_smem", layout.reserved_at, layout.reserved_bytes};
    *regions = found;
    return count;
}
