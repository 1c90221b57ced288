#include "drivers/cpu/compiler/compile.h"

#include "drivers/cpu/compiler/emit/emit.h"
#include "ir/names.h"

#include <inttypes.h>
#include <llvm-c/Analysis.h>
#include <llvm-c/Support.h>
#include <llvm-c/TargetMachine.h>
#include <llvm-c/Transforms/PassBuilder.h>
#include <stdlib.h>
#include <string.h>

#define TRIPLE "x86_64-unknown-linux-gnu"

/* The PTX has been optimized already, so a few cheap passes are enough. */
static const char llvm_passes[] = "function(mem2reg,instsimplify,simplifycfg,early-cse<memssa>,"
                                  "loop-mssa(licm),instsimplify,adce,simplifycfg)";

typedef struct compilation {
    const hd_jit_request *request;
    hd_ir_program *program;
    hd_jit_stage stage;
    hd_jit_reply *reply;
    hd_text *out;
} compilation;

LLVMContextRef hd_llvm;

void hd_jit_initialize(void)
{
    static const char *const options[] = {
        "heddle-jit",
        /* Sinking moves arithmetic past a barrier, where all its operands must then be saved. */
        "-disable-machine-sink",
        /* This takes quadratic time in the many masks of a large kernel. */
        "-disable-x86-domain-reassignment",
        /* There are no variables to track, and the processor reorders by itself. */
        "-experimental-debug-variable-locations=false", "-disable-post-ra",
        /* Without AVX-512, four varying values fill the registers, so spills matter most. */
        "-pre-RA-sched=list-burr", "-enable-misched=false"};
    int count = (int)HD_COUNT(options) - (__builtin_cpu_supports("avx512f") ? 2 : 0);
    LLVMParseCommandLineOptions(count, options, NULL);
    LLVMInitializeX86TargetInfo();
    LLVMInitializeX86Target();
    LLVMInitializeX86TargetMC();
    LLVMInitializeX86AsmPrinter();
    LLVMInitializeX86AsmParser();
    hd_llvm = LLVMContextCreate();
}

/* The x86-64 levels stand for whole families of processors. */
static bool choose_target(const char *name, hd_target *target)
{
    static const char *const levels[] = {"x86-64", "x86-64-v2", "x86-64-v3", "x86-64-v4"};
    for (size_t level = 0; level < HD_COUNT(levels); level++) {
        *target = (hd_target){levels[level], "", level >= 2, level >= 3};
        if (!strcmp(name, levels[level]))
            return true;
    }
    const char *features = LLVMGetHostCPUFeatures();
    *target = (hd_target){LLVMGetHostCPUName(), features, strstr(features, "+avx2") != NULL,
                          strstr(features, "+avx512bw") && strstr(features, "+avx512vl")};
    return !name[0];
}

const char *hd_jit_narrower_target(const char *name)
{
    hd_target target;
    choose_target(name, &target);
    return target.avx512 ? "x86-64-v3" : target.avx2 ? "x86-64-v2" : NULL;
}

/* LLVM's only way to tell a frame's size is the warning that it is too large. */
static void note_diagnostic(LLVMDiagnosticInfoRef info, void *argument)
{
    static const char marker[] = "stack frame size (";
    compilation *c = argument;
    const char *text = LLVMGetDiagInfoDescription(info), *size = strstr(text, marker);
    if (size) {
        enum { REALIGNMENT = 128 };
        uint64_t bytes = strtoull(size + sizeof marker - 1, NULL, 10) + REALIGNMENT;
        if (c->reply->frame_bytes) /* the kernel comes first */
            c->reply->call_bytes = HD_MAX(c->reply->call_bytes, bytes);
        c->reply->frame_bytes += bytes;
    } else if (LLVMGetDiagInfoSeverity(info) == LLVMDSError) {
        hd_text_printf(c->out, "%s\n", text);
    }
}

static void print_shape(const hd_shape *shape, hd_text *out)
{
    if (!hd_shape_is_regular(shape)) {
        hd_text_puts(out, "varying");
        return;
    }
    hd_text_puts(out, hd_shape_is_constant(shape) ? "constant"
                      : shape->offsets            ? "linear"
                                                  : "uniform");
    if (shape->offsets)
        hd_text_printf(out, " 0 %+" PRId64 " %+" PRId64 " ...", shape->offsets[1],
                       shape->offsets[2]);
    if (shape->group < HD_WARP_SIZE)
        hd_text_printf(out, " in groups of %u", shape->group);
    hd_text_puts(out, shape->wraps ? ", may wrap" : "");
}

static void print_plan(const hd_function_plan *plan, hd_text *out)
{
    hd_text_printf(out, "function \"%s\"\n", plan->function->name);
    HD_IR_FOR_BLOCKS (block, plan->function) {
        const hd_block_plan *facts = &plan->blocks[block->index];
        hd_text_printf(out, "^%u: ;%s%s%s", block->index, facts->full ? " full" : "",
                       facts->diverges ? " diverges" : "", facts->polling ? " polls" : "");
        for (uint32_t i = 0; i < facts->frontier.count; i++)
            hd_text_printf(out, "%s ^%u", i ? "" : " lanes may wait at", facts->frontier.items[i]);
        HD_IR_FOR_INSTS (inst, block) {
            hd_text_puts(out, "\n    ");
            hd_ir_print_inst(inst, out);
            hd_text_puts(out, inst->type ? " ; " : "");
            if (inst->type)
                print_shape(&plan->shapes[inst->id], out);
        }
        hd_text_puts(out, "\n");
    }
}

static bool optimize(compilation *c, LLVMModuleRef module, LLVMTargetMachineRef machine)
{
    char *message = NULL;
    LLVMSetTarget(module, TRIPLE);
    LLVMSetModuleDataLayout(module, LLVMCreateTargetDataLayout(machine));
    if (!LLVMVerifyModule(module, LLVMReturnStatusAction, &message)) {
        LLVMErrorRef error =
            LLVMRunPasses(module, llvm_passes, machine, LLVMCreatePassBuilderOptions());
        if (!error)
            return true;
        message = LLVMGetErrorMessage(error);
    }
    hd_text_puts(c->out, message);
    return false;
}

static bool generate(compilation *c, const hd_plan *plan, const hd_target *target)
{
    LLVMTargetRef x86;
    LLVMMemoryBufferRef code;
    char *message = NULL;
    if (LLVMGetTargetFromTriple(TRIPLE, &x86, &message)) {
        hd_text_puts(c->out, message);
        return false;
    }
    LLVMTargetMachineRef machine =
        LLVMCreateTargetMachine(x86, TRIPLE, target->cpu, target->features, LLVMCodeGenLevelDefault,
                                LLVMRelocPIC, LLVMCodeModelSmall);
    LLVMContextSetDiagnosticHandler(hd_llvm, note_diagnostic, c);
    LLVMContextSetDiscardValueNames(hd_llvm, c->stage == HD_JIT_STAGE_LIBRARY);
    LLVMModuleRef module = hd_emit_module(plan, target);
    if (!optimize(c, module, machine))
        return false;
    if (c->stage == HD_JIT_STAGE_LLVM) {
        hd_text_puts(c->out, LLVMPrintModuleToString(module));
        return true;
    }
    LLVMCodeGenFileType type =
        c->stage == HD_JIT_STAGE_ASSEMBLY ? LLVMAssemblyFile : LLVMObjectFile;
    if (LLVMTargetMachineEmitToMemoryBuffer(machine, module, type, &message, &code))
        hd_text_puts(c->out, message);
    else if (!c->reply->frame_bytes) /* the kernel would overrun its stack */
        hd_text_puts(c->out, "LLVM did not report the size of the stack frame\n");
    if (c->out->length)
        return false;
    if (c->stage == HD_JIT_STAGE_LIBRARY)
        return hd_jit_link(LLVMGetBufferStart(code), LLVMGetBufferSize(code), c->out);
    hd_text_append(c->out, LLVMGetBufferStart(code), LLVMGetBufferSize(code));
    return true;
}

static void compile(void *argument)
{
    compilation *c = argument;
    hd_target target;
    if (!choose_target(c->request->target, &target)) {
        hd_text_printf(c->out,
                       "%s is not a target: use x86-64, x86-64-v2, x86-64-v3 or x86-64-v4\n",
                       c->request->target);
        return;
    }
    if (!hd_jit_prepare(c->program, &c->request->shape, c->out))
        return;
    const hd_plan *plan = hd_jit_plan(c->program, &c->request->shape);
    c->reply->whole_block = !plan->waits;
    for (uint32_t i = 0; c->stage == HD_JIT_STAGE_PLAN && i < c->program->functions.count; i++)
        if (!i || plan->functions[i].called)
            print_plan(&plan->functions[i], c->out);
    c->reply->succeeded = c->stage == HD_JIT_STAGE_PLAN || generate(c, plan, &target);
}

void hd_jit_run(const hd_jit_request *request, const char *ir, hd_jit_stage stage,
                hd_jit_reply *reply, hd_text *out)
{
    static hd_arena arena;
    *reply = (hd_jit_reply){0};
    compilation c = {request, hd_ir_parse(&arena, ir, out), stage, reply, out};
    if (c.program && !hd_arena_try(&arena, compile, &c))
        hd_text_puts(out, "out of memory\n");
    reply->succeeded &= !out->failed;
    reply->length = out->length;
}
