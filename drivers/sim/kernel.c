/* Lowering a kernel, and letting the tool put its probes in. */
#include "drivers/sim/session.h"
#include "drivers/sim/sim.h"
#include "ir/passes.h"

#include <cuda.h>
#include <stdlib.h>
#include <string.h>

hd_sim_place hd_sim_place_of(const hd_sim_kernel *kernel, uint32_t location)
{
    return kernel->places[location];
}

const char *hd_sim_ptx_line(hd_sim_kernel *kernel, uint32_t line)
{
    if (!kernel->ptx_lines.count) {
        HD_PUSH(&kernel->arena, kernel->ptx_lines, "");
        for (const char *at = hd_ptx_describe(kernel->module)->text; at; at = strchr(at, '\n')) {
            at += kernel->ptx_lines.count > 1;
            HD_PUSH(&kernel->arena, kernel->ptx_lines, at + strspn(at, " \t"));
        }
    }
    return line < kernel->ptx_lines.count ? kernel->ptx_lines.items[line] : "";
}

hd_ir_inst *hd_sim_add_probe(hd_sim_kernel *kernel, hd_ir_builder *b, hd_sim_site *site,
                             uint32_t operand_count, hd_ir_inst *const *operands)
{
    hd_ir_inst *probe = hd_ir_emit(b, HD_IR_MARK, HD_IR_VOID, 0, operand_count, operands);
    site->place = hd_sim_place_of(kernel, b->location);
    site->index = probe->modifier = kernel->sites.count;
    HD_PUSH(&kernel->arena, kernel->sites, site);
    return probe;
}

static void tell_block_index(hd_sim_warp *warp, const hd_sim_site *site, const hd_helper_call *call)
{
    (void)site;
    uint64_t number = warp->block->number;
    for (uint32_t axis = 0; axis < 3; axis++) {
        const uint32_t extent = warp->block->grid->launch.grid[axis];
        HD_FOR_LANES (lane, call->mask)
            call->results[axis][lane] = number % extent;
        number /= extent;
    }
}

/* The scheduler starts blocks in rising order, so sim shuffles them by telling each another
 * index. */
static void renumber_blocks(hd_sim_kernel *kernel, hd_ir_function *function)
{
    hd_ir_inst *probe = NULL;
    HD_IR_FOR_BLOCKS (block, function) {
        HD_IR_FOR_INSTS_SAFE (inst, block) {
            if (inst->op != HD_IR_SPECIAL || inst->imm < HD_IR_CTAID_X || inst->imm > HD_IR_CTAID_Z)
                continue;
            if (!probe) {
                hd_ir_block *entry = function->blocks.items[0];
                hd_ir_builder b = {.block = entry, .before = entry->first};
                hd_sim_site *site = HD_NEW(&kernel->arena, hd_sim_site);
                site->run = tell_block_index;
                probe = hd_sim_add_probe(kernel, &b, site, 0, NULL);
                for (uint32_t axis = 0; axis < 3; axis++)
                    hd_ir_add_result(&b, probe, HD_IR_I32);
            }
            hd_ir_replace(inst, hd_ir_result(probe, (uint32_t)inst->imm - HD_IR_CTAID_X));
        }
    }
    hd_ir_resolve_function(function);
}

/* A cautious guess at whether a thread may wait for another: it makes a volatile or atomic read, or
 * the like, in a loop or in a function that a loop might call. */
static bool polls(const hd_ir_function *function)
{
    HD_IR_FOR_BLOCKS (block, function)
        HD_IR_FOR_INSTS (inst, block)
            if ((block->loop || function->index) && hd_ir_flags(inst) & HD_IR_POLLS)
                return true;
    return false;
}

/* An instruction that has no source line takes that of the last one that has, marked as a guess.
 * Files are interned, as findings may name a line after its module has gone. */
static void find_places(hd_sim_kernel *kernel)
{
    const hd_ir_location *locations = kernel->program->locations.items;
    const uint32_t count = kernel->program->locations.count;
    hd_sim_place *places = kernel->places = HD_NEW_ARRAY(&kernel->arena, hd_sim_place, count);
    for (uint32_t i = 1; i < count; i++) {
        const hd_ir_location *at = &locations[i];
        if (at->file)
            places[i] = (hd_sim_place){at->file == at[-1].file ? places[i - 1].file
                                                               : hd_sim_intern(at->file),
                                       at->line, at->ptx_line, false};
        else
            places[i] = (hd_sim_place){places[i - 1].file, places[i - 1].line, at->ptx_line,
                                       places[i - 1].file != NULL};
    }
    /* A kernel's first instructions often come before its first line. */
    for (uint32_t i = count - 1; i > 1; i--)
        if (places[i].file && !places[i - 1].file)
            places[i - 1] =
                (hd_sim_place){places[i].file, places[i].line, places[i - 1].ptx_line, true};
}

static void instrument(void *argument)
{
    hd_sim_kernel *kernel = argument;
    hd_ir_program *program = kernel->program;
    find_places(kernel);
    for (uint32_t i = 0; i < program->functions.count; i++) {
        hd_ir_to_ssa(program->functions.items[i]);
        hd_ir_remove_dead_code(program->functions.items[i]);
        hd_ir_renumber(program->functions.items[i]);
        kernel->polls |= polls(program->functions.items[i]);
    }
    hd_sim.tool->instrument(kernel);
    for (uint32_t i = 0; hd_sim.seeded && i < program->functions.count; i++)
        renumber_blocks(kernel, program->functions.items[i]);
    kernel->symbols = HD_NEW_ARRAY(&kernel->arena, uint64_t, program->symbols.count + 1);
}

heddle_status hd_sim_kernel_prepare(hd_sim_kernel *kernel, const heddle_host *host,
                                    heddle_module *module, hd_text *log)
{
    heddle_status status =
        hd_ptx_lower(kernel->module, kernel->source, hd_sim.tool->lowering_options, &kernel->arena,
                     &kernel->program, log);
    if (status)
        return status;
    if (!hd_arena_try(&kernel->arena, instrument, kernel) ||
        !(kernel->interpreted = hd_interp_prepare_observed(kernel->program, hd_sim_run_probe)))
        return CUDA_ERROR_OUT_OF_MEMORY;
    if (kernel->sites.count > HD_SIM_MOST_SITES) {
        hd_text_printf(log, "%s has more than the %u probes that sim can tell apart\n",
                       kernel->name, HD_SIM_MOST_SITES);
        hd_sim_lose(HD_LOSS_LARGE_KERNEL);
        return CUDA_ERROR_NOT_SUPPORTED;
    }
    for (uint32_t i = 0; i < kernel->program->symbols.count; i++) {
        const char *name = kernel->program->symbols.items[i].name;
        if ((status = host->symbol_address(module, name, &kernel->symbols[i]))) {
            hd_text_printf(log, "%s uses %s, which has no address\n", kernel->name, name);
            return status;
        }
    }
    kernel->code = *kernel->interpreted;
    kernel->code.entry = hd_sim_run_warp;
    kernel->code.stack_bytes += HD_SIM_PROBE_STACK_BYTES;
    kernel->current_code = &kernel->code;
    return CUDA_SUCCESS;
}

void hd_sim_kernel_release(hd_sim_kernel *kernel)
{
    if (--kernel->references)
        return;
    hd_interp_free(kernel->interpreted);
    hd_arena_free(&kernel->arena);
    free(kernel);
}
