/* The module: its functions' frames, the entry, and the table through which it reaches the runtime.
 */
#include "drivers/cpu/compiler/emit/emit.h"

#include <string.h>

hd_ref hd_emit_runtime(hd_emitter *e, uint32_t index, hd_ref *arguments)
{
    LLVMTypeRef type = hd_table_entry_type(e, index);
    hd_ref function =
        hd_load(e, e->pointer, hd_offset(e, e->table, index * (int64_t)sizeof(void *)));
    return LLVMBuildCall2(e->b, type, function, arguments, LLVMCountParamTypes(type), "");
}

static void add_flag(hd_ref function, LLVMAttributeIndex where, const char *name, uint64_t value)
{
    unsigned kind = LLVMGetEnumAttributeKindForName(name, strlen(name));
    LLVMAddAttributeAtIndex(function, where, LLVMCreateEnumAttribute(hd_llvm, kind, value));
}

static hd_ref add_function(hd_emitter *e, const char *name, LLVMTypeRef type)
{
    hd_ref function = LLVMAddFunction(e->module, name, type);
    LLVMAddTargetDependentFunctionAttr(function, "target-cpu", e->target->cpu);
    /* A switch of fibers keeps the frame pointer, and nothing below the stack pointer. */
    LLVMAddTargetDependentFunctionAttr(function, "frame-pointer", "all");
    const char *const flags[] = {"nounwind", "noredzone", "noinline", "null_pointer_is_valid"};
    for (size_t i = 0; i < HD_COUNT(flags); i++)
        add_flag(function, LLVMAttributeFunctionIndex, flags[i], 0);
    add_flag(function, LLVMAttributeFunctionIndex, "uwtable", 2);
    return function;
}

static hd_ref declare_function(hd_emitter *e, const hd_function_plan *plan)
{
    const hd_ir_function *source = plan->function;
    /* The suffix keeps it apart from the C library's names; demanglers take it for a clone's. */
    const char *name =
        hd_arena_printf(e->arena, "%s.%s", source->name, plan->by_lane ? "lane" : "warp");
    hd_ref function = add_function(e, name, hd_compiled_function_type(e, source));
    hd_target_describe_function(e, function);
    LLVMSetVisibility(function, LLVMProtectedVisibility);
    return function;
}

/* Saves every register, calls the runtime and restores them. */
static hd_ref define_preserver(hd_emitter *e, hd_jit_runtime callee)
{
    hd_ref function = add_function(e, hd_arena_printf(e->arena, "runtime.%d", callee),
                                   hd_table_entry_type(e, callee));
    add_flag(function, LLVMAttributeFunctionIndex, "cold", 0);
    LLVMSetVisibility(function, LLVMHiddenVisibility);
    hd_ref argument = LLVMGetParam(function, 0);
    LLVMBuilderRef callers = e->b;
    e->b = LLVMCreateBuilderInContext(hd_llvm);
    LLVMPositionBuilderAtEnd(e->b, LLVMAppendBasicBlockInContext(hd_llvm, function, "start"));
    hd_target_begin_preserver(e, function);
    hd_emit_runtime(e, callee, &argument);
    LLVMBuildRetVoid(e->b);
    LLVMDisposeBuilder(e->b);
    e->b = callers;
    return function;
}

void hd_emit_preserving_call(hd_emitter *e, hd_jit_runtime function, hd_ref pointer)
{
    hd_ref *preserver = &e->preserving_calls[function];
    if (!*preserver)
        *preserver = define_preserver(e, function);
    hd_ref call =
        LLVMBuildCall2(e->b, LLVMGlobalGetValueType(*preserver), *preserver, &pointer, 1, "");
    LLVMSetInstructionCallConv(call, LLVMGetFunctionCallConv(*preserver));
}

hd_ref hd_first_thread(hd_emitter *e)
{
    hd_ref first = hd_binary_const(e, LLVMMul, e->warp_index, HD_WARP_SIZE);
    return e->current->by_lane ? hd_binary(e, LLVMAdd, first, e->lane_index) : first;
}

/* Only the scheduler, called functions and helpers with effects read the warp's masks. Without
 * those, the code need not store them. */
static bool needs_lanes_tracked(const hd_plan *plan)
{
    HD_IR_FOR_BLOCKS (block, plan->program->functions.items[0])
        HD_IR_FOR_INSTS (inst, block)
            if (inst->op == HD_IR_CALL ||
                (inst->op == HD_IR_HELPER && !(hd_ir_flags(inst) & HD_IR_PURE)))
                return true;
    return plan->waits;
}

/* A kernel that never waits runs its block's warps, or its threads, in a loop. */
static void emit_whole_block(hd_emitter *e)
{
    const uint32_t *size = e->plan->shape.block;
    uint32_t width = e->current->by_lane ? 1 : HD_WARP_SIZE;
    uint32_t threads = size[0] * size[1] * size[2], last = (threads - 1) / width;
    hd_ref counter = hd_new_slot(e, e->i32);
    LLVMBasicBlockRef next_warp = hd_new_block(e, "warp"), end = hd_new_block(e, "end");
    hd_write_slot(e, counter, hd_word(0));
    LLVMBuildBr(e->b, next_warp);
    LLVMPositionBuilderAtEnd(e->b, next_warp);
    hd_ref turn = hd_read_slot(e, counter), is_last = hd_compare_const(e, LLVMIntEQ, turn, last);
    e->warp_index = hd_binary_const(e, LLVMUDiv, turn, HD_WARP_SIZE / width);
    e->lane_index = hd_binary_const(e, LLVMURem, turn, HD_WARP_SIZE / width);
    hd_ref mask = hd_select(e, is_last, hd_word((uint32_t)hd_low_bits(threads - last * width)),
                            hd_word((uint32_t)hd_low_bits(width)));
    if (e->tracks_lanes) {
        hd_store(e, e->warp_index, HD_WARP_FIELD(e, index));
        hd_store(e, mask, HD_WARP_FIELD(e, lanes));
        hd_store(e, mask, HD_WARP_FIELD(e, live));
    }
    hd_emit_body(e, mask);
    hd_write_slot(e, counter, hd_binary_const(e, LLVMAdd, turn, 1));
    hd_branch(e, is_last, HD_EVEN, end, next_warp);
    LLVMPositionBuilderAtEnd(e->b, end);
}

static void emit_function(hd_emitter *e, const hd_function_plan *plan, hd_ref function)
{
    uint32_t index = plan->function->index;
    e->current = plan;
    e->function = function;
    e->scratch = NULL;
    e->scratch_bytes = 0;
    LLVMBasicBlockRef slots = hd_new_block(e, "slots"), start = hd_new_block(e, "start");
    LLVMPositionBuilderAtEnd(e->entry_builder, slots);
    LLVMPositionBuilderAtEnd(e->b, start);
    hd_debug_begin_function(e);
    e->warp = LLVMGetParam(e->function, 0);
    e->block_state = hd_load_invariant(e, e->pointer, HD_WARP_FIELD(e, block));
    e->warp_index = hd_load(e, e->i32, HD_WARP_FIELD(e, index));
    e->ring_warp = hd_new_slot(e, e->pointer);
    hd_write_slot(e, e->ring_warp, e->warp);
    e->io = index ? LLVMGetParam(e->function, 2) : NULL;
    if (index)
        hd_emit_body(e, LLVMGetParam(e->function, 1));
    else if (e->plan->waits)
        hd_emit_body(e, hd_load(e, e->i32, HD_WARP_FIELD(e, lanes)));
    else
        emit_whole_block(e);
    LLVMBuildRetVoid(e->b);
    LLVMBuildBr(e->entry_builder, start);
}

LLVMModuleRef hd_emit_module(const hd_plan *plan, const hd_target *target)
{
    const hd_ir_program *program = plan->program;
    hd_emitter e = {
        .plan = plan,
        .target = target,
        .arena = program->arena,
        .masks.arena = program->arena,
        .lane_tables.arena = program->arena,
        .module = LLVMModuleCreateWithNameInContext(program->functions.items[0]->name, hd_llvm),
        .b = LLVMCreateBuilderInContext(hd_llvm),
        .entry_builder = LLVMCreateBuilderInContext(hd_llvm),
        .functions = HD_NEW_ARRAY(program->arena, hd_ref, program->functions.count),
        .i1 = LLVMInt1TypeInContext(hd_llvm),
        .i8 = LLVMInt8TypeInContext(hd_llvm),
        .i32 = LLVMInt32TypeInContext(hd_llvm),
        .i64 = LLVMInt64TypeInContext(hd_llvm),
        .pointer = LLVMPointerTypeInContext(hd_llvm, 0),
        .tracks_lanes = needs_lanes_tracked(plan)};
    LLVMTypeRef table_type = LLVMArrayType2(e.pointer, HD_JIT_TABLE_SIZE);
    e.table = LLVMAddGlobal(e.module, table_type, HD_JIT_TABLE_SYMBOL);
    LLVMSetInitializer(e.table, LLVMConstNull(table_type));
    LLVMSetVisibility(e.table, LLVMProtectedVisibility);
    hd_debug_begin(&e);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (!i || plan->functions[i].called)
            e.functions[i] = declare_function(&e, &plan->functions[i]);
    for (uint32_t i = 0; i < program->functions.count; i++)
        if (e.functions[i])
            emit_function(&e, &plan->functions[i], e.functions[i]);
    hd_ref entries[HD_JIT_ENTRY_COUNT] = {e.functions[0], LLVMConstNull(e.pointer)};
    if (plan->scalar)
        emit_function(&e, plan->scalar, entries[1] = declare_function(&e, plan->scalar));
    hd_ref list = LLVMConstArray2(e.pointer, entries, HD_JIT_ENTRY_COUNT);
    LLVMSetInitializer(LLVMAddGlobal(e.module, LLVMTypeOf(list), HD_JIT_ENTRY_SYMBOL), list);
    hd_debug_finish(&e);
    LLVMDisposeBuilder(e.b);
    LLVMDisposeBuilder(e.entry_builder);
    return e.module;
}
