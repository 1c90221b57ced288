#include "model/occupancy.h"

enum {
    SCHEDULERS = 4,         /* an SM's registers are split among them, and a warp lives in one */
    REGISTER_GRANULE = 256, /* a warp's registers come in these */
    MIN_REGISTERS = 8
};

static uint32_t warps_in(uint32_t threads)
{
    return (uint32_t)(((uint64_t)threads + HD_WARP_SIZE - 1) / HD_WARP_SIZE);
}

static uint32_t limit_by_registers(const hd_model *model, uint32_t registers, uint32_t warps)
{
    if (!registers)
        return UINT32_MAX;
    if (registers > model->max_registers)
        return 0;
    uint32_t per_warp = (uint32_t)hd_round_up(registers * HD_WARP_SIZE, REGISTER_GRANULE);
    return model->registers_per_sm / SCHEDULERS / per_warp * SCHEDULERS / warps;
}

static uint32_t limit_by_shared(const hd_model *model, const hd_block_needs *needs)
{
    if (needs->shared_bytes > model->shared_per_block_opt_in)
        return 0;
    uint32_t per_block =
        (uint32_t)hd_round_up(needs->shared_bytes + model->shared_reserved, model->shared_granule);
    if (!per_block)
        return UINT32_MAX;
    /* A preference is raised to hold one block, then to a size that the SM can be set to. */
    uint32_t wanted = needs->carveout < 0
                          ? model->shared_per_sm
                          : model->shared_per_sm * (uint32_t)HD_MIN(needs->carveout, 100) / 100;
    const uint16_t *size_kb = model->shared_carveouts_kb;
    while (*size_kb * 1024u < HD_MAX(wanted, per_block))
        size_kb++;
    return *size_kb * 1024u / per_block;
}

hd_occupancy hd_occupancy_of(const hd_model *model, const hd_block_needs *needs)
{
    uint32_t warps = HD_MAX(warps_in(needs->threads), 1);
    hd_occupancy result = {
        .by_warps = needs->threads > model->max_threads ? 0 : model->warps_per_sm / warps,
        .by_blocks = model->blocks_per_sm,
        .by_registers = limit_by_registers(model, needs->registers, warps),
        .by_shared = limit_by_shared(model, needs)};
    result.blocks = HD_MIN(HD_MIN(result.by_warps, result.by_blocks),
                           HD_MIN(result.by_registers, result.by_shared));
    result.warps = result.blocks * warps;
    return result;
}

uint32_t hd_declared_bound(const hd_model *model, const hd_ptx_kernel *kernel)
{
    const uint32_t *sides =
        kernel->required_threads[0] ? kernel->required_threads : kernel->max_threads;
    uint64_t threads = sides[0];
    for (int axis = 1; axis < 3; axis++)
        threads = HD_MIN(threads * HD_MAX(sides[axis], 1), model->max_threads);
    return (uint32_t)threads;
}

/* The most registers with which that many warps fit on an SM. */
static uint32_t budget(const hd_model *model, uint64_t warps)
{
    uint64_t per_warp = model->registers_per_sm / hd_round_up(warps, SCHEDULERS);
    return (uint32_t)(per_warp / REGISTER_GRANULE * REGISTER_GRANULE / HD_WARP_SIZE);
}

/* An estimate can be well above what a GPU's compiler reaches, and should not cast doubt on a
 * launch that works there. So one within half again of a count that halves the largest block stays
 * at it. */
static uint32_t with_benefit_of_doubt(uint32_t estimate)
{
    for (uint32_t step = 64; step <= 128; step *= 2)
        if (estimate > step && estimate <= step + step / 2)
            return step;
    return estimate;
}

uint32_t hd_register_count(const hd_model *model, uint32_t estimate, uint32_t bound,
                           uint32_t min_blocks, uint32_t limit)
{
    if (model->registers_follow_bound) {
        uint32_t threads = 256;
        while (threads < (bound ? bound : model->default_bound) && threads < model->max_threads)
            threads *= 2;
        return HD_MIN(model->registers_per_sm / threads, model->max_registers);
    }
    uint32_t count = HD_MIN(with_benefit_of_doubt(estimate), model->max_registers);
    if (bound) {
        uint64_t warps = (uint64_t)warps_in(bound) * HD_MAX(min_blocks, 1);
        count = HD_MIN(count, budget(model, HD_MIN(warps, model->warps_per_sm)));
    }
    count = HD_MAX(count, MIN_REGISTERS);
    return limit ? HD_MIN(count, limit) : count;
}
