/* The work that the program has queued, and what its streams, events and graphs order it after.
 * Everything here needs sim's lock. */
#ifndef HD_SIM_COMMANDS_H
#define HD_SIM_COMMANDS_H

#include "drivers/sim/clock.h"
#include "drivers/sim/stack.h"

#include <heddle/driver.h>

typedef struct hd_sim_command {
    uint32_t references;
    uint64_t id, stream;
    uint64_t key, time; /* a clock that has reached these is ordered after it */
    hd_clock *clock;    /* what it is ordered after; complete once it has begun */
    /* The graph launch or the grid that it is part of, or null. */
    struct hd_sim_command *parent;
    struct hd_sim_command *parts, *next_part;
    struct hd_sim_edge *edges;       /* to the parts that it follows, until it begins */
    uint64_t submitted_at, ended_at; /* ticks of a counter; the second is 0 until then */
    const hd_sim_stack *stack;
    const char *name; /* interned */
    uint32_t device;
    bool is_launch;
    /* Of a launch that sim runs. Any other may have touched any memory. */
    struct hd_sim_kernel *kernel;
    uint32_t grid[3], block[3];
    bool moves_memory;    /* it is a copy or a fill that has begun */
    bool is_library_call; /* a host kernel, whose reads and writes come as copies and fills */
    /* For the profile's timeline. */
    double start_ns, end_ns, parts_end_ns;
    uint64_t bytes;
} hd_sim_command;

/* Follows an event, and returns a reference to its command, if it has one. */
hd_sim_command *hd_sim_track_event(const heddle_event *event, const hd_sim_stack *stack);

/* Null if it is unknown. */
hd_sim_command *hd_sim_find_command(uint64_t id);

/* Whether any has been queued and has not ended. */
bool hd_sim_has_commands(void);

/* These accept null. */
hd_sim_command *hd_sim_command_retain(hd_sim_command *command);
void hd_sim_command_release(hd_sim_command *command);

/* Whether all of `earlier` happens before something in `later` that knows what `clock` does. */
bool hd_sim_ordered(const hd_sim_command *earlier, const hd_sim_command *later,
                    const hd_clock *clock);

/* What a stream's next command will follow. Stream 0 is the host. Null if memory ran out. */
hd_clock **hd_sim_stream_clock(uint64_t stream);
/* What running kernels of a stream have learnt from flags, for the commands behind them. */
void hd_sim_stream_learn(uint64_t stream, hd_clock *clock);

#endif
