/* Frames in local memory. The stack grows upwards from the kernel's frame, at 0. */
#include "ptx/limits.h"
#include "ptx/lower/frame.h"

#include <cuda.h>
#include <stdlib.h>

/* A GPU keeps a return address for each level of recursion. Charging as much here makes the stack's
 * size bound the depth, even of a function with no frame. */
enum { SMALLEST_RECURSIVE_FRAME = 8, ALLOCA_ALIGNMENT = 8 };

static int callers_first(const void *left, const void *right)
{
    uint32_t a = (*(const hd_ptx_function *const *)left)->order;
    uint32_t b = (*(const hd_ptx_function *const *)right)->order;
    return (a < b) - (a > b);
}

void hd_ptx_place_frames(hd_ptx_lowering *l, const hd_ptx_reach *reach)
{
    hd_ptx_compilation *c = l->frame->compilation;
    uint32_t count = reach->functions.count, alignment = 1;
    const hd_ptx_function **functions = HD_NEW_ARRAY(l->arena, const hd_ptx_function *, count);
    for (uint32_t i = 0; i < count; i++)
        functions[i] = reach->functions.items[i];
    qsort(functions, count, sizeof *functions, callers_first);
    if (c->kernel->kernel.local_bytes > HD_PTX_MAX_LOCAL_BYTES)
        hd_ptx_fail(l, "the kernel's local memory is above the limit of %d bytes",
                    HD_PTX_MAX_LOCAL_BYTES);
    for (uint32_t i = 0; i < count; i++) {
        const hd_ptx_function *function = functions[i];
        hd_ptx_routine *routine = hd_map_get(&c->routines, (uintptr_t)function);
        routine->floating_frame |= function->recursive;
        routine->frame_offset =
            (uint32_t)hd_round_up(routine->frame_offset, function->frame_alignment);
        alignment = HD_MAX(alignment, function->frame_alignment);
        c->program->open_stack |= function->recursive || function->uses_alloca;
        for (uint32_t j = 0; j < function->references.count; j++) {
            hd_ptx_routine *callee =
                hd_map_get(&c->routines, (uintptr_t)hd_ptx_callee(function->references.items[j]));
            if (!callee)
                continue;
            callee->floating_frame |= routine->floating_frame || function->uses_alloca;
            callee->frame_offset =
                HD_MAX(callee->frame_offset, routine->frame_offset + function->frame_bytes);
        }
    }
    /* Threads' memories lie side by side, so this keeps each one aligned. */
    c->program->local_bytes =
        (uint32_t)hd_round_up(c->kernel->kernel.local_bytes, HD_MIN(alignment, 128));
}

static hd_ir_inst *align_up(hd_ir_builder *b, hd_ir_inst *offset, uint64_t alignment)
{
    return with_const(b, HD_IR_AND, with_const(b, HD_IR_ADD, offset, alignment - 1), -alignment);
}

void hd_ptx_enter_frame(hd_ptx_lowering *l)
{
    hd_ptx_frame *frame = l->frame;
    const hd_ptx_routine *routine = frame->routine;
    const hd_ptx_function *function = routine->function;
    if (!function->reaches_stack) {
        frame->base = function->frame_variables.count ? word(l->b, 0) : NULL;
        return;
    }
    frame->base = routine->floating_frame
                      ? align_up(l->b, hd_ir_arg(l->b, routine->ir->parameters.count - 1),
                                 function->frame_alignment)
                      : word(l->b, routine->frame_offset);
    uint32_t size = HD_MAX(function->frame_bytes, function->recursive * SMALLEST_RECURSIVE_FRAME);
    frame->top = hd_ir_new_variable(routine->ir, HD_IR_I32);
    hd_ir_set(l->b, frame->top, with_const(l->b, HD_IR_ADD, frame->base, size));
}

static void fault_unless(hd_ir_builder *b, hd_ir_inst *fits)
{
    hd_ir_block *go_on = new_block(b), *overflow = new_block(b);
    hd_ir_branch(b, fits, go_on, overflow);
    b->block = overflow;
    trap(b, CUDA_ERROR_HARDWARE_STACK_ERROR);
    b->block = go_on;
}

void hd_ptx_check_stack(hd_ptx_lowering *l)
{
    const hd_ptx_routine *routine = l->frame->routine;
    if (routine->floating_frame && (routine->function->frame_bytes || routine->function->recursive))
        fault_unless(l->b, binary(l->b, HD_IR_ULE, hd_ir_get(l->b, l->frame->top),
                                  hd_ir_read_special(l->b, HD_IR_LOCAL_BYTES)));
}

static void lower_alloca(hd_ptx_lowering *l, hd_ptx_type type)
{
    hd_ir_builder *b = l->b;
    uint64_t alignment = l->inst->operand_count > 2 ? hd_ptx_constant_source(l, 2) : 0;
    if (!alignment) /* as clang asks for the default */
        alignment = ALLOCA_ALIGNMENT;
    if (!hd_is_power_of_two(alignment) || alignment > HD_PTX_MAX_ALIGNMENT)
        hd_ptx_fail(l, "the alignment must be a power of two up to %d", HD_PTX_MAX_ALIGNMENT);
    hd_ir_inst *start =
        align_up(b, hd_ir_get(b, l->frame->top), HD_MAX(alignment, ALLOCA_ALIGNMENT));
    hd_ir_inst *size = with_const(b, HD_IR_UMIN, hd_ptx_source(l, 1, type), INT32_MAX);
    hd_ir_inst *end = binary(b, HD_IR_ADD, start, resize(b, HD_IR_I32, false, size));
    fault_unless(b, binary(b, HD_IR_ULE, end, hd_ir_read_special(b, HD_IR_LOCAL_BYTES)));
    hd_ir_set(b, l->frame->top, end);
    hd_ptx_result(l, type, start);
}

void hd_ptx_lower_stack(hd_ptx_lowering *l)
{
    hd_ptx_type type = hd_ptx_take_type(l, HD_PTX_SET(U32) | HD_PTX_SET(U64));
    if (hd_ptx_opcode_is(l, "stacksave"))
        hd_ptx_result(l, type, hd_ir_get(l->b, l->frame->top));
    else if (hd_ptx_opcode_is(l, "stackrestore"))
        hd_ir_set(l->b, l->frame->top, resize(l->b, HD_IR_I32, false, hd_ptx_source(l, 0, type)));
    else
        lower_alloca(l, type);
}
