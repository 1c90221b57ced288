/* The functions that a module may call without defining them. */
#include "ir/helpers/signature.h"
#include "ptx/lower/frame.h"

#include <cuda.h>
#include <string.h>

static const struct {
    const char *name;
    hd_ir_helper helper;
    uint32_t argument_count;
} system_calls[] = {
    {"vprintf", HD_HELPER_PRINTF, 2},
    {"malloc", HD_HELPER_MALLOC, 1},
    {"__cuda_syscall_aligned_malloc", HD_HELPER_MALLOC, 2},
    {"free", HD_HELPER_FREE, 1},
    {"__assertfail", HD_HELPER_ASSERT_FAIL, 5},
};

/* Both lists end in a null name. */
static const char *const runtime_calls[] = {
#define HD_RUNTIME_CALL(name, function, arguments) #name,
#include "ir/helpers/runtime_calls.def"
#undef HD_RUNTIME_CALL
    NULL};

static const struct {
    const char *prefix;
    hd_ptx_extern_function *provide;
    hd_ptx_extern_test *provides;
} families[] = {
#define HD_PTX_EXTERNS(prefix, function) \
    {prefix, hd_ptx_call_##function, hd_ptx_provides_##function},
#include "ptx/opcodes.def"
    {NULL, NULL, NULL}};

bool hd_ptx_is_provided(const char *name)
{
    /* These fill the gaps in tables of virtual functions, and calling one is a fault. */
    if (!strcmp(name, "__cxa_pure_virtual") || !strcmp(name, "__cxa_deleted_virtual"))
        return true;
    for (size_t i = 0; i < HD_COUNT(system_calls); i++)
        if (!strcmp(name, system_calls[i].name))
            return true;
    for (size_t i = 0; runtime_calls[i]; i++)
        if (!strcmp(name, runtime_calls[i]))
            return true;
    for (size_t i = 0; families[i].prefix; i++)
        if (families[i].provides(name))
            return true;
    return false;
}

bool hd_ptx_is_of_device_runtime(const char *name)
{
    return !strncmp(name, "cuda", strlen("cuda")) || !strncmp(name, "__cuda", strlen("__cuda"));
}

uint32_t hd_ptx_extern_services(const char *name)
{
    if (!strcmp(name, "vprintf"))
        return HD_PTX_USES_PRINTF;
    static const char *const heap_calls[] = {"malloc", "free", "__cuda_syscall_aligned_malloc",
                                             "__cudaCDP2Malloc", "__cudaCDP2Free"};
    for (size_t i = 0; i < HD_COUNT(heap_calls); i++)
        if (!strcmp(name, heap_calls[i]))
            return HD_PTX_USES_HEAP;
    return 0;
}

/* A module declares the function itself, so its arguments may have other sizes than the helper's
 * operands, or another number. A module is not refused for a call that it may never reach. */
static void call_helper(hd_ptx_lowering *l, hd_ptx_extern_call *call, hd_ir_helper helper,
                        uint32_t modifier)
{
    hd_ir_signature signature;
    if (!hd_ir_helper_signature(helper, modifier, &signature))
        hd_ptx_fail(l, "%s has no helper", call->name);
    const hd_ir_type result = hd_ir_run_type(&signature.results);
    if (!hd_ir_takes_operand_count(&signature, call->argument_count)) {
        hd_ptx_emit_fault(l->b, CUDA_ERROR_ILLEGAL_INSTRUCTION,
                          "%s is declared with other parameters", call->name);
        call->result = result ? constant(l->b, result, 0) : NULL;
        return;
    }
    hd_ir_inst **operands = HD_NEW_ARRAY(l->arena, hd_ir_inst *, call->argument_count);
    for (uint32_t i = 0; i < call->argument_count; i++) {
        const hd_ir_run *run = hd_ir_operand_run(&signature, i);
        operands[i] = call->arguments[i];
        if (!(run->types >> operands[i]->type & 1))
            operands[i] = resize(l->b, hd_ir_run_type(run), false, operands[i]);
    }
    hd_ir_inst *inst = hd_ir_call_helper(l->b, helper, modifier, call->argument_count, operands,
                                         result, result != HD_IR_VOID);
    call->result = result ? hd_ir_result(inst, 0) : NULL;
}

bool hd_ptx_call_extern(hd_ptx_lowering *l, hd_ptx_extern_call *call)
{
    for (size_t i = 0; i < HD_COUNT(system_calls); i++) {
        if (strcmp(call->name, system_calls[i].name) != 0)
            continue;
        if (call->argument_count != system_calls[i].argument_count)
            hd_ptx_fail(l, "%s takes %u arguments", call->name, system_calls[i].argument_count);
        call_helper(l, call, system_calls[i].helper, 0);
        return true;
    }
    for (uint32_t i = 0; runtime_calls[i]; i++) {
        if (!strcmp(call->name, runtime_calls[i])) {
            call_helper(l, call, HD_HELPER_RUNTIME_CALL, i);
            return true;
        }
    }
    for (size_t i = 0; families[i].prefix; i++)
        if (!strncmp(call->name, families[i].prefix, strlen(families[i].prefix)) &&
            families[i].provide(l, call))
            return true;
    return false;
}
