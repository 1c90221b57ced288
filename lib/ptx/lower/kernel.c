/* Lowering a kernel: finding what it reaches, and walking each function's instructions. */
#include "ir/passes.h"
#include "ptx/limits.h"
#include "ptx/lower/frame.h"
#include "util/log.h"

#include <cuda.h>
#include <fenv.h>
#include <string.h>

enum { DEEPEST_INLINING = 64 };

void hd_ptx_fail(hd_ptx_lowering *l, const char *format, ...)
{
    hd_ptx_compilation *c = l->frame->compilation;
    const hd_ptx_symbol *kernel = c->kernel->symbol;
    va_list arguments;
    va_start(arguments, format);
    hd_ptx_report(&c->error, c->module->contents.text, l->inst ? l->inst->line : kernel->line,
                  l->inst ? l->inst->offset : kernel->text_offset, format, arguments);
    va_end(arguments);
    longjmp(*c->failure, 1);
}

static bool is_system_header(const char *path)
{
    static const char *const places[] = {"/usr/include/",    "/usr/lib/",        "/usr/local/cuda",
                                         "/include/heddle/", "/lib/clang/",      "/bin/../targets/",
                                         "/bin/../include/", "/bin/..//include/"};
    for (size_t i = 0; i < HD_COUNT(places); i++)
        if (strstr(path, places[i]))
            return true;
    return false;
}

/* Chooses one source line for inlined code: the innermost that is not in a system header. A fault
 * inside atomicAdd is then shown at the user's call of it. */
static hd_ir_location locate(const hd_ptx_module *module, const hd_ptx_origin *origin)
{
    hd_ir_location location = {0};
    for (int depth = 0; origin && depth < DEEPEST_INLINING; origin = origin->inlined_at, depth++) {
        const char *path = hd_map_get(&module->files, origin->file);
        if (!path || !origin->line)
            continue;
        location = (hd_ir_location){.line = origin->line, .file = path};
        if (!is_system_header(path))
            break;
    }
    return location;
}

/* The program may outlive the module. */
static const char *own_path(hd_ptx_lowering *l, const char *path)
{
    hd_map *paths = &l->frame->compilation->paths;
    if (path && !hd_map_get(paths, (uintptr_t)path))
        hd_map_put(paths, (uintptr_t)path, hd_arena_strdup(l->arena, path));
    return hd_map_get(paths, (uintptr_t)path);
}

static void set_location(hd_ptx_lowering *l, const hd_ptx_instruction *previous)
{
    hd_ptx_compilation *c = l->frame->compilation;
    hd_ir_location location = c->program->locations.items[l->b->location];
    if (!previous || previous->origin != l->inst->origin) {
        location = locate(c->module, l->inst->origin);
        location.file = own_path(l, location.file);
    }
    location.ptx_line = l->inst->line;
    l->b->location = c->program->locations.count;
    HD_PUSH(l->arena, c->program->locations, location);
}

static void add_target(hd_ptx_lowering *l, const hd_ptx_operand *label)
{
    if (!l->frame->targets[label->index])
        l->frame->targets[label->index] = new_block(l->b);
}

/* Only labels that something branches to start blocks: debugging information adds many more. */
static void find_targets(hd_ptx_lowering *l, const hd_ptx_function *function)
{
    l->frame->targets = HD_NEW_ARRAY(l->arena, hd_ir_block *, function->instruction_count + 1);
    hd_map lists = {.arena = l->arena};
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        const hd_ptx_instruction *inst = &function->instructions[i];
        for (uint32_t j = 0; j < inst->operand_count; j++) {
            const hd_ptx_operand *operand = &inst->operands[j];
            if (operand->kind == HD_PTX_LABEL)
                add_target(l, operand);
            if (operand->kind != HD_PTX_SYMBOL || !operand->symbol->label_count ||
                hd_map_get(&lists, (uintptr_t)operand->symbol))
                continue;
            hd_map_put(&lists, (uintptr_t)operand->symbol, l);
            for (uint32_t k = 0; k < operand->symbol->label_count; k++)
                add_target(l, &operand->symbol->labels[k]);
        }
    }
}

/* Starts a block where a branch arrives, or after one that left for good. */
static void arrive_at(hd_ptx_lowering *l, uint32_t index)
{
    hd_ir_block *target = l->frame->targets[index];
    if (target || has_ended(l->b->block)) {
        continue_in(l->b, target ? target : new_block(l->b));
        l->frame->epoch++;
    }
}

void hd_ptx_check_size(hd_ptx_lowering *l)
{
    if (l->frame->compilation->operations + l->b->block->function->inst_count >
        HD_PTX_MAX_OPERATIONS)
        hd_ptx_fail(l, "the kernel is above the limit of %d operations", HD_PTX_MAX_OPERATIONS);
}

static void lower_function(hd_ptx_compilation *c, const hd_ptx_routine *routine)
{
    const hd_ptx_function *function = routine->function;
    hd_ir_builder builder = {.block = routine->ir->blocks.items[0]};
    hd_ptx_frame frame = {.compilation = c, .routine = routine, .epoch = 1, .start = builder.block};
    hd_ptx_lowering l = {.b = &builder, .arena = c->program->arena, .frame = &frame};
    builder.location = c->program->locations.count;
    HD_PUSH(l.arena, c->program->locations, (hd_ir_location){.ptx_line = function->symbol->line});
    hd_ptx_survey_registers(&l);
    find_targets(&l, function);
    hd_ptx_enter_frame(&l);
    hd_ptx_receive_arguments(&l);
    if (function == c->kernel)
        hd_ptx_clear_reserved_shared(&l);
    for (uint32_t i = 0; i < function->instruction_count; i++) {
        arrive_at(&l, i);
        l.inst = &function->instructions[i];
        set_location(&l, i ? l.inst - 1 : NULL);
        if (c->options & HD_PTX_MARK_INSTRUCTIONS)
            hd_ir_emit(&builder, HD_IR_MARK, HD_IR_VOID, 0, 0, NULL);
        hd_ptx_lower_instruction(&l);
        hd_ptx_check_size(&l);
    }
    if (frame.targets[function->instruction_count] || !has_ended(builder.block)) {
        arrive_at(&l, function->instruction_count);
        hd_ptx_emit_return(&l);
    }
    hd_ir_pace_warps(routine->ir);
    c->operations += routine->ir->inst_count;
}

/* Returns false, with the reason in `c->error`, if the function has to be refused. */
static bool try_function(hd_ptx_compilation *c, const hd_ptx_routine *routine)
{
    jmp_buf failure, *outer = c->failure;
    c->failure = &failure;
    if (setjmp(failure)) {
        c->failure = outer;
        return false;
    }
    lower_function(c, routine);
    c->failure = outer;
    return true;
}

static bool tells_undefined(const hd_ptx_compilation *c)
{
    return c->options & HD_PTX_TELL_UNDEFINED && c->undefined &&
           !hd_ptx_is_of_device_runtime(c->undefined->name);
}

/* Any function whose address is taken may be behind a pointer, so one that cannot run must not
 * stop a kernel that never calls it. It becomes a fault that gives the reason. */
static void lower_possible_callee(hd_ptx_compilation *c, const hd_ptx_routine *routine)
{
    if (try_function(c, routine))
        return;
    c->operations += routine->ir->inst_count; /* the discarded work counts against the limit */
    if (c->operations > HD_PTX_MAX_OPERATIONS || c->error.failed || tells_undefined(c))
        longjmp(*c->failure, 1);
    c->undefined = NULL;
    routine->ir->blocks.count = routine->ir->inst_count = 0;
    hd_ir_builder builder = {.block = hd_ir_new_block(routine->ir)};
    c->error.data[strcspn(c->error.data, "\n")] = '\0';
    hd_ptx_fault_in_callee(&builder, CUDA_ERROR_ILLEGAL_INSTRUCTION, routine->function,
                           c->error.data);
    hd_text_free(&c->error);
}

/* Marks what the kernel reaches without going through a pointer. */
static void mark_named_callees(hd_ptx_lowering *l, hd_ptx_routine *kernel)
{
    HD_VECTOR(hd_ptx_routine *) pending = {0};
    kernel->called_by_name = true;
    HD_PUSH(l->arena, pending, kernel);
    while (pending.count) {
        const hd_ptx_symbols *references = &pending.items[--pending.count]->function->references;
        for (uint32_t i = 0; i < references->count; i++) {
            if (references->items[i]->kind != HD_PTX_FUNCTION)
                continue;
            hd_ptx_routine *callee = hd_map_get(&l->frame->compilation->routines,
                                                (uintptr_t)hd_ptx_callee(references->items[i]));
            if (!callee->called_by_name)
                HD_PUSH(l->arena, pending, callee);
            callee->called_by_name = true;
        }
    }
}

static void place_shared(hd_ptx_lowering *l, const hd_ptx_reach *reach)
{
    hd_ptx_compilation *c = l->frame->compilation;
    uint32_t *offsets = HD_NEW_ARRAY(l->arena, uint32_t, reach->shared.count);
    c->shared = hd_ptx_place_shared(reach, c->options, offsets);
    if (c->shared.dynamic_at > HD_PTX_MAX_SHARED_BYTES)
        hd_ptx_fail(l, "the kernel's shared memory is above the limit of %d bytes",
                    HD_PTX_MAX_SHARED_BYTES);
    for (uint32_t i = 0; i < reach->shared.count; i++)
        hd_map_put(&c->addresses, (uintptr_t)reach->shared.items[i], &offsets[i]);
    c->program->shared_bytes = (uint32_t)c->shared.dynamic_at;
}

static void lower_kernel(hd_ptx_compilation *c, hd_arena *arena)
{
    c->program = hd_ir_new_program(arena);
    hd_ptx_lowering l = {.arena = arena, .frame = &(hd_ptx_frame){.compilation = c}};
    if (c->kernel->call_depth > HD_PTX_MAX_CALL_DEPTH)
        hd_ptx_fail(&l, "calls are nested beyond the limit of %d", HD_PTX_MAX_CALL_DEPTH);

    hd_ptx_reach reach = {0};
    hd_ptx_find_reach(arena, c->kernel, false, &reach);
    hd_ptx_routine *routines = HD_NEW_ARRAY(arena, hd_ptx_routine, reach.functions.count);
    for (uint32_t i = 0; i < reach.functions.count; i++) {
        routines[i].function = reach.functions.items[i];
        c->has_cluster_addresses |= routines[i].function->uses_cluster_addresses;
        hd_map_put(&c->routines, (uintptr_t)routines[i].function, &routines[i]);
    }
    c->program->parameter_bytes = c->kernel->kernel.parameter_bytes;
    place_shared(&l, &reach);
    hd_ptx_place_frames(&l, &reach);
    for (uint32_t i = 0; i < reach.functions.count; i++) {
        const hd_ptx_symbol *symbol = routines[i].function->symbol;
        if (!symbol->defined)
            continue;
        routines[i].ir = hd_ir_new_function(c->program, hd_arena_strdup(arena, symbol->name));
        l.frame->routine = &routines[i];
        hd_ptx_plan_parameters(&l, &routines[i]);
    }
    mark_named_callees(&l, &routines[0]);
    for (uint32_t i = 0; i < reach.functions.count; i++) {
        if (routines[i].ir && routines[i].called_by_name)
            lower_function(c, &routines[i]);
        else if (routines[i].ir)
            lower_possible_callee(c, &routines[i]);
    }
}

static void lower_in_arena(void *argument)
{
    hd_ptx_compilation *c = argument;
    jmp_buf failure;
    c->failure = &failure;
    if (setjmp(failure))
        c->status = tells_undefined(c) ? CUDA_ERROR_NOT_FOUND : CUDA_ERROR_INVALID_PTX;
    else
        lower_kernel(c, c->routines.arena);
    c->failure = NULL;
}

heddle_status hd_ptx_lower(const hd_ptx_module *module, const hd_ptx_kernel *kernel,
                           uint32_t options, hd_arena *arena, hd_ir_program **program, hd_text *log)
{
    hd_log(HD_LOG_DEBUG, "lowering %s", kernel->name);
    hd_ptx_compilation c = {.options = options};
    *program = NULL;
    if ((c.status = hd_ptx_open_kernel(module, kernel, &c.module, log)))
        return c.status;
    c.kernel = hd_ptx_function_of(c.module, kernel);
    c.routines.arena = c.addresses.arena = c.pieces.arena = arena;
    c.mnemonics.arena = c.paths.arena = arena;
    /* Converting a literal must not depend on the host's rounding mode. */
    fenv_t host;
    fegetenv(&host);
    fesetenv(FE_DFL_ENV);
    if (!hd_arena_try(arena, lower_in_arena, &c) || c.error.failed) {
        hd_text_puts(log, "error: out of memory while lowering PTX\n");
        c.status = CUDA_ERROR_OUT_OF_MEMORY;
    } else if (c.status) {
        hd_text_puts(log, c.error.data);
    }
    hd_text_free(&c.error);
    fesetenv(&host);
    hd_ptx_close_kernel(module, c.module);
    *program = c.status ? NULL : c.program;
    return c.status;
}
