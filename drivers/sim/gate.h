/* Holds grids back until the host waits, then lets them run one at a time in a seeded order. That
 * makes the order of streams repeatable, and keeps kernels from running while host code does.
 * Call these without sim's lock. */
#ifndef HD_SIM_GATE_H
#define HD_SIM_GATE_H

#include "drivers/sim/sim.h"

/* Returns false if the grid should start at once. */
bool hd_sim_gate_hold(hd_sim_grid *grid);

void hd_sim_gate_observe(const heddle_event *event, int copies_begun);
void hd_sim_gate_grid_started(void);
void hd_sim_gate_grid_ended(void);

#endif
