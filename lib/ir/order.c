/* Block order, loops and dominators. Nothing here recurses, since graphs can be very deep.
 *
 * Needs: either form, and any graph. Leaves: only reachable blocks, each after its predecessors
 * apart from the edges that go round a loop, with each loop's blocks next to each other. */
#include "ir/builder.h"
#include "ir/passes.h"

/* Sorts the reachable blocks in reverse postorder, keeping the earlier of two successors first. */
static void sort_in_reverse_postorder(hd_ir_function *function, hd_ir_block **scratch)
{
    uint32_t count = function->blocks.count, depth = 0, first = count;
    hd_ir_block **sorted = HD_NEW_ARRAY(function->program->arena, hd_ir_block *, count);
    uint8_t *seen = HD_NEW_ARRAY(function->program->arena, uint8_t, count);
    scratch[depth++] = function->blocks.items[0];
    seen[0] = true;
    while (depth) {
        hd_ir_block *block = scratch[depth - 1], *next = NULL;
        for (uint32_t i = 0; i < block->successor_count; i++) {
            hd_ir_block *successor = block->successors[i];
            if (!seen[successor->index] && (!next || successor->index > next->index))
                next = successor;
        }
        if (next) {
            seen[next->index] = true;
            scratch[depth++] = next;
        } else {
            sorted[--first] = scratch[--depth];
        }
    }
    HD_IR_FOR_BLOCKS (block, function)
        for (uint32_t i = 0; !seen[block->index] && i < block->successor_count; i++)
            if (seen[block->successors[i]->index])
                hd_ir_remove_predecessor(block->successors[i], block);
    function->blocks.count = count - first;
    for (uint32_t i = 0; i < function->blocks.count; i++) {
        hd_ir_block *block = function->blocks.items[i] = sorted[first + i];
        block->index = i;
        block->loop = NULL;
        block->dominator = NULL;
    }
}

/* The second pass of Kosaraju's algorithm, applied again inside each component without its header,
 * finds nested loops even where they are irreducible. Returns the loop's size, or 0. */
static uint32_t gather_loop(hd_ir_block *header, hd_ir_block **stack)
{
    bool has_back_edge = false;
    hd_ir_loop *parent = header->loop;
    for (uint32_t i = 0; i < header->predecessors.count; i++) {
        hd_ir_block *predecessor = header->predecessors.items[i];
        has_back_edge |= predecessor->index >= header->index && predecessor->loop == parent;
    }
    if (!has_back_edge)
        return 0;
    hd_ir_loop *loop = HD_NEW(header->function->program->arena, hd_ir_loop);
    *loop =
        (hd_ir_loop){.parent = parent, .header = header, .depth = parent ? parent->depth + 1 : 1};
    header->loop = loop;
    uint32_t depth = 0, size = 0;
    for (stack[depth++] = header; depth; size++) {
        hd_ir_block *block = stack[--depth];
        for (uint32_t i = 0; i < block->predecessors.count; i++) {
            hd_ir_block *predecessor = block->predecessors.items[i];
            if (predecessor->loop == parent && predecessor->index > header->index) {
                predecessor->loop = loop;
                stack[depth++] = predecessor;
            } else if (predecessor->loop != loop && block != header) {
                loop->irreducible = true;
            }
        }
    }
    return size;
}

static void make_loops_contiguous(hd_ir_function *function, hd_ir_block **scratch)
{
    uint32_t count = function->blocks.count, outside = 0;
    /* By the header's old index: the loop's size, then its next free position. */
    uint32_t *cursors = HD_NEW_ARRAY(function->program->arena, uint32_t, count);
    uint32_t *ends = HD_NEW_ARRAY(function->program->arena, uint32_t, count);
    HD_IR_FOR_BLOCKS (block, function)
        cursors[block->index] = gather_loop(block, scratch);
    HD_IR_FOR_BLOCKS (block, function) {
        hd_ir_loop *loop = block->loop;
        if (loop && loop->header == block) {
            uint32_t *outer = loop->parent ? &cursors[loop->parent->header->index] : &outside;
            ends[block->index] = *outer + cursors[block->index];
            cursors[block->index] = *outer;
            *outer = ends[block->index];
        }
        scratch[loop ? cursors[loop->header->index]++ : outside++] = block;
    }
    for (uint32_t i = 0; i < count; i++) {
        hd_ir_block *block = function->blocks.items[i] = scratch[i];
        if (block->loop && block->loop->header == block)
            block->loop->last = scratch[ends[block->index] - 1];
        block->index = i;
    }
}

static hd_ir_block *common_dominator(hd_ir_block *a, hd_ir_block *b)
{
    while (a != b) {
        if (a->index > b->index)
            a = a->dominator;
        else
            b = b->dominator;
    }
    return a;
}

/* Cooper, Harvey and Kennedy, "A Simple, Fast Dominance Algorithm". */
static void find_dominators(hd_ir_function *function)
{
    for (bool changed = true; changed;) {
        changed = false;
        HD_IR_FOR_BLOCKS (block, function) {
            hd_ir_block *dominator = NULL;
            for (uint32_t i = block->predecessors.count; block->index && i--;) {
                hd_ir_block *predecessor = block->predecessors.items[i];
                if (predecessor->dominator || !predecessor->index)
                    dominator = dominator ? common_dominator(dominator, predecessor) : predecessor;
            }
            changed |= dominator != block->dominator;
            block->dominator = dominator;
        }
    }
}

static void number_dominator_tree(hd_ir_function *function)
{
    hd_ir_block **blocks = function->blocks.items;
    uint32_t *next = HD_NEW_ARRAY(function->program->arena, uint32_t, function->blocks.count);
    HD_IR_FOR_BLOCKS (block, function)
        block->tree_size = 1;
    for (uint32_t i = function->blocks.count - 1; i > 0; i--)
        blocks[i]->dominator->tree_size += blocks[i]->tree_size;
    HD_IR_FOR_BLOCKS (block, function) {
        block->tree_index = 0;
        if (block->dominator) {
            block->tree_index = next[block->dominator->index];
            next[block->dominator->index] += block->tree_size;
        }
        next[block->index] = block->tree_index + 1;
    }
}

void hd_ir_order_blocks(hd_ir_function *function)
{
    hd_ir_block **scratch =
        HD_NEW_ARRAY(function->program->arena, hd_ir_block *, function->blocks.count);
    sort_in_reverse_postorder(function, scratch);
    make_loops_contiguous(function, scratch);
    find_dominators(function);
    number_dominator_tree(function);
}

void hd_ir_renumber(hd_ir_function *function)
{
    function->inst_count = 0;
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            inst->id = function->inst_count++;
}
