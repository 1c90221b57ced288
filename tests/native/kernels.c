/* A module that builds both natively and as PTX. host.c launches it. */
#include "kernels.h"

#include <heddle/kernel.h>

HEDDLE_KERNEL(nothing) {}

HEDDLE_KERNEL(locate, (uint32_t *, out))
{
    heddle_dim3 t = heddle_thread_index(), b = heddle_block_index();
    heddle_dim3 size = heddle_block_size(), grid = heddle_grid_size();
    uint32_t thread = (t.z * size.y + t.y) * size.x + t.x;
    uint32_t block = (b.z * grid.y + b.y) * grid.x + b.x;
    out[block * size.x * size.y * size.z + thread] += 1000 * block + 1 + heddle_lane() + grid.z;
}

/* Enough to fill the registers of both kinds, and each way in which a structure can travel. */
HEDDLE_KERNEL(receive, (double *, out), (signed char, a), (struct floats, b, "3f"),
              (unsigned short, c), (struct mixed, d, "bd"), (float, e),
              (struct large, f, "2{3f} h p"), (long long, g), (double, h), (struct mixed, i, "bd"),
              (_Bool, j), (struct floats, k, "fff"), (struct floats, l, "3f"),
              (struct mixed, m, "bd"), (int, n), (const int *, o))
{
    /* Each thread has its own copy to change. */
    f.count += (short)heddle_lane();
    heddle_sync_block();
    double values[RECEIVED] = {a,       b.v[2],  c,         d.tag, d.value, e, f.corners[1].v[0],
                               f.count, *f.more, (double)g, h,     i.value, j, k.v[0],
                               l.v[1],  m.tag,   n,         *o};
    if (heddle_lane() == 1)
        for (int index = 0; index < RECEIVED; index++)
            out[index] = values[index];
}

/* Threads from `limit` on leave at once. */
HEDDLE_KERNEL(scan, (int *, out), (uint32_t, limit))
{
    int *sums = heddle_shared();
    uint32_t t = heddle_thread_index().x;
    if (t >= limit)
        return;
    sums[t] = (int)(t + heddle_block_index().x);
    for (uint32_t offset = 1; offset < limit; offset *= 2) {
        heddle_sync_block();
        int earlier = t >= offset ? sums[t - offset] : 0;
        heddle_sync_block();
        sums[t] += earlier;
    }
    out[heddle_global_index()] = sums[t] + 100000 * (int)heddle_sync_count(t % 3 == 0);
}

HEDDLE_KERNEL(exchange, (struct exchanged *, out))
{
    uint32_t lane = heddle_lane(), half = lane < 16 ? 0xFFFF : 0xFFFF0000;
    out += heddle_global_index();
    out->sum = lane + 0.5;
    for (int bits = 8; bits; bits /= 2)
        out->sum += heddle_shuffle_xor(half, out->sum, bits);
    out->up = heddle_shuffle_up(HEDDLE_ALL_LANES, (float)lane, 3);
    out->down = heddle_shuffle_down(HEDDLE_ALL_LANES, -((long long)lane << 40), 5);
    if (lane % 2)
        out->across = heddle_shuffle(HEDDLE_ALL_LANES, 100 + (int)lane, lane - 1);
    else
        out->across = heddle_shuffle(HEDDLE_ALL_LANES, 200 + (int)lane, lane + 1);
    out->ballot = heddle_ballot(half, lane % 4 == 0);
    out->votes = 2 * heddle_any(half, lane == 3) + heddle_all(half, lane != 3);
    heddle_sync_warp(half);
}

HEDDLE_KERNEL(accumulate, (struct totals *, totals))
{
    int index = (int)heddle_global_index();
    heddle_atomic_add(&totals->count, 1);
    heddle_atomic_add(&totals->halves, 0.5F);
    heddle_atomic_add(&totals->quarters, 0.25);
    heddle_atomic_min(&totals->least, -index);
    heddle_atomic_max(&totals->most, (unsigned long long)index << 33);
    heddle_atomic_or(&totals->lanes, 1U << heddle_lane());
    while (heddle_atomic_cas(&totals->lock, 0, 1))
        continue;
    heddle_fence();
    int guarded = *(volatile int *)&totals->guarded;
    if (index % 50 == 0)
        heddle_yield();
    *(volatile int *)&totals->guarded = guarded + 1;
    heddle_fence();
    heddle_atomic_exchange(&totals->lock, 0);
}

/* Each thread waits for the one after it, so the whole grid must be resident. */
HEDDLE_KERNEL(count_down, (int *, turn))
{
    while (heddle_atomic_load(turn) != (int)heddle_global_index())
        continue;
    heddle_atomic_add(turn, -1);
}

static int recurse(volatile int *depth)
{
    volatile int next = *depth + 1;
    return next > 0 ? recurse(&next) + next : 0;
}

HEDDLE_KERNEL(misbehave, (enum mistake, mistake), (int *, out), (int, four))
{
    volatile int local[4] = {0};
    heddle_sync_block();
    if (heddle_global_index() == 40) {
        switch (mistake) {
        case TRAP: heddle_trap();
        case BAD_ADDRESS: *(volatile int *)(size_t)four = 1; break;
        case RECURSE: *out = recurse(local); break;
        case OVERRUN_LOCAL: local[four] = 1; break;
        case OVERRUN_SHARED: ((int *)heddle_shared())[four] = 1; break;
        case OVERRUN_GLOBAL: out[four] = 1; break;
        }
    }
    heddle_sync_block();
}
