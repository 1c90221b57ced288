/* What the fuzzers and the property tests demand of any input. survive_ptx and survive_image return
 * null, or a description of the promise that was broken, from malloc. Each fuzzer is built from one
 * source file, so all of this is inline. */
#ifndef HD_TESTS_PTX_SURVIVE_H
#define HD_TESTS_PTX_SURVIVE_H

#include "ir/passes.h"
#include "ptx/ptx.h"

#include <string.h>

typedef struct survival {
    size_t parsed, indexed, lowered; /* modules and kernels that got so far */
} survival;

typedef struct validation {
    hd_ir_program *program;
    hd_text *problem;
} validation;

static inline void validate(void *argument)
{
    validation *v = argument;
    if (!hd_ir_validate(v->program, v->problem))
        return;
    for (uint32_t i = 0; i < v->program->functions.count; i++)
        hd_ir_to_ssa(v->program->functions.items[i]);
    hd_ir_validate(v->program, v->problem);
}

/* Returns whether the step succeeded. */
static inline bool explained(heddle_status status, hd_text *log, hd_text *problem)
{
    if (status && !log->length)
        hd_text_printf(problem, "error %d came without a log\n", status);
    hd_text_free(log);
    return !status;
}

static inline void lower_all(const hd_ptx_module *module, survival *counts, hd_text *problem)
{
    const hd_ptx_contents *contents = hd_ptx_describe(module);
    for (uint32_t i = 0; i < contents->kernel_count; i++) {
        hd_arena arena = {0};
        hd_text log = {0};
        validation v = {.problem = problem};
        uint32_t options = i % 2 ? HD_PTX_MARK_INSTRUCTIONS | HD_PTX_RED_ZONES : 0;
        if (explained(
                hd_ptx_lower(module, &contents->kernels[i], options, &arena, &v.program, &log),
                &log, problem)) {
            hd_arena_try(&arena, validate, &v);
            counts->lowered++;
        }
        hd_arena_free(&arena);
    }
    for (uint32_t i = 0; i < contents->variable_count; i++) {
        const hd_ptx_variable *variable = &contents->variables[i];
        bool fits = variable->initial_size <= variable->size;
        for (uint32_t j = 0; j < variable->relocation_count; j++)
            fits &= variable->relocations[j].offset + variable->relocations[j].byte_count <=
                    variable->size;
        if (!fits)
            hd_text_printf(problem, "the initial value of %s overruns it\n", variable->name);
    }
}

static inline void link_alone(const hd_ptx_module *module, hd_text *problem)
{
    hd_text linked = {0}, log = {0};
    hd_ptx_module *again = NULL;
    if (hd_ptx_link(&hd_ptx_describe(module)->text, 1, &linked, &log) ||
        hd_ptx_parse(linked.data, linked.length, &again, &log))
        hd_text_printf(problem, "linking broke the module: %s", hd_text_string(&log));
    else if (hd_ptx_describe(again)->kernel_count != hd_ptx_describe(module)->kernel_count)
        hd_text_puts(problem, "linking changed the number of kernels\n");
    hd_ptx_free(again);
    hd_text_free(&linked);
    hd_text_free(&log);
}

/* Appends all that can be learnt of a kernel. */
static inline void print_kernel(const hd_ptx_module *module, const char *name, hd_text *out)
{
    const hd_ptx_kernel *kernel = hd_ptx_find_kernel(module, name);
    if (!kernel || hd_ptx_complete_kernel(module, kernel, out))
        return;
    hd_text_printf(out, "%u %u %u %u %u %u %u %u %u\n", kernel->line, kernel->parameter_bytes,
                   kernel->shared_bytes, kernel->local_bytes, kernel->max_threads[0],
                   kernel->required_threads[0], kernel->min_blocks_per_sm, kernel->max_registers,
                   kernel->services);
    for (uint32_t i = 0; i < kernel->parameter_count; i++)
        hd_text_printf(out, "%u+%u\n", kernel->parameters[i].offset, kernel->parameters[i].size);
    hd_arena arena = {0};
    hd_ir_program *program;
    if (hd_ptx_lower(module, kernel, 0, &arena, &program, out) == 0) {
        /* Only where its lines were inlined may depend on other functions' .loc directives. */
        for (uint32_t i = 0;
             strstr(hd_ptx_describe(module)->text, "inlined_at") && i < program->locations.count;
             i++)
            program->locations.items[i].file = NULL;
        hd_ir_print(program, out);
    }
    hd_arena_free(&arena);
}

static inline void compare_kernels(const hd_ptx_module *whole, const hd_ptx_module *index,
                                   hd_text *problem)
{
    const hd_ptx_contents *contents = hd_ptx_describe(whole), *indexed = hd_ptx_describe(index);
    if (indexed->kernel_count != contents->kernel_count ||
        indexed->variable_count != contents->variable_count)
        hd_text_puts(problem, "the index has other contents\n");
    for (uint32_t i = 0; i < contents->kernel_count; i++) {
        hd_text expected = {0}, found = {0};
        print_kernel(whole, contents->kernels[i].name, &expected);
        print_kernel(index, contents->kernels[i].name, &found);
        if (strcmp(hd_text_string(&expected), hd_text_string(&found)) != 0)
            hd_text_printf(problem, "the index changes %s to: %s\n", contents->kernels[i].name,
                           hd_text_string(&found));
        hd_text_free(&expected);
        hd_text_free(&found);
    }
}

/* `whole` is null if the text does not parse. An index may then still have kernels that do. */
static inline void check_index(const char *text, size_t length, const hd_ptx_module *whole,
                               survival *counts, hd_text *problem)
{
    hd_text copy = {0}, log = {0};
    hd_ptx_module *index;
    hd_text_append(&copy, text, length);
    if (!explained(hd_ptx_index(copy.data, length, &index, &log), &log, problem)) {
        if (whole)
            hd_text_puts(problem, "what parses cannot be indexed\n");
    } else if (hd_ptx_is_index(index)) {
        counts->indexed++;
        if (whole)
            compare_kernels(whole, index, problem);
        else
            lower_all(index, &(survival){0}, problem);
    }
    hd_ptx_free(index);
    hd_text_free(&copy);
}

/* A refusal comes with a log, what lowers is valid IR, what parses also links, and an index gives
 * the same kernels. */
static inline char *survive_ptx(const char *text, size_t length, survival *counts)
{
    hd_text log = {0}, problem = {0};
    hd_ptx_module *module;
    if (explained(hd_ptx_parse(text, length, &module, &log), &log, &problem)) {
        counts->parsed++;
        lower_all(module, counts, &problem);
        link_alone(module, &problem);
    }
    check_index(text, length, module, counts, &problem);
    hd_ptx_free(module);
    return problem.data;
}

static inline char *survive_image(const void *image, size_t size, survival *counts)
{
    hd_text ptx = {0}, log = {0}, problem = {0};
    if (explained(hd_ptx_extract(image, size, 80, &ptx, &log), &log, &problem))
        problem.data = survive_ptx(hd_text_string(&ptx), ptx.length, counts);
    hd_text_free(&ptx);
    return problem.data;
}

#endif
