/* A launch that a GPU may refuse for its registers. Only a GPU's compiler knows how many a kernel
 * takes, so the core lets it run, and this warns on the strength of an estimate. */
#include "drivers/sim/check/check.h"

#include "drivers/sim/check/findings.h"
#include "model/occupancy.h"

#include <inttypes.h>

static uint32_t blocks_per_sm(const hd_model *model, const hd_sim_grid *grid, uint32_t registers)
{
    const uint32_t *block = grid->launch.block;
    const hd_block_needs needs = {block[0] * block[1] * block[2], registers, 0, -1};
    return hd_occupancy_of(model, &needs).by_registers;
}

void hd_check_registers(const hd_sim_grid *grid)
{
    hd_sim_kernel *kernel = grid->kernel;
    const heddle_launch *launch = &grid->launch;
    const hd_model *model = hd_model_find(launch->device->model);
    const uint64_t needed = launch->flags & HEDDLE_LAUNCH_COOPERATIVE
                                ? (grid->block_count - 1) / launch->device->sm_count + 1
                                : 1;
    /* Estimating lowers the kernel again, so it is left until it could matter. */
    if (model->registers_follow_bound || blocks_per_sm(model, grid, model->max_registers) >= needed)
        return;
    if (!kernel->register_estimate)
        hd_ptx_estimate_registers(kernel->module, kernel->source, &kernel->register_estimate, NULL);
    const uint32_t registers = hd_register_count(
        model, kernel->register_estimate, hd_declared_bound(model, kernel->source),
        kernel->source->min_blocks_per_sm, kernel->source->max_registers);
    if (blocks_per_sm(model, grid, registers) >= needed)
        return;
    const hd_finding finding = {.kind = HD_FINDING_REGISTERS,
                                .is_warning = true,
                                .culprit = hd_command_party(grid->command, "launch")};
    hd_check_report(&finding,
                    "a GPU may refuse this launch of %.200s: at about %u registers a thread, an SM "
                    "cannot hold %" PRIu64 " threads; launch fewer, or add __launch_bounds__",
                    kernel->name, registers,
                    needed * launch->block[0] * launch->block[1] * launch->block[2]);
}
