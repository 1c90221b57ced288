#include "drivers/sim/gate.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"
#include "util/system.h"

#include <time.h>

/* Holding a grid until the host blocks could hang a correct program: the host may be polling a flag
 * that the grid sets, or a running kernel may be waiting for it. So when the gate has been shut
 * this long it lets one grid through anyway. Only then does a run depend on timing. */
#define PATIENCE_NS 300000000
/* A host that has let the gate time out is probably polling, as with cudaStreamQuery after each
 * launch. Until it next blocks, a grid waits only this long, unless another is running. */
#define SHORT_PATIENCE_NS 2000000

enum { MOST_WAITERS = 64 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* covers all of these */
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static hd_sim_grid *held;
static uint64_t awaited[MOST_WAITERS]; /* the commands that host threads are blocked on */
static uint32_t waiter_count;
static int running_grids, running_copies;
static uint64_t shut_at, patience = PATIENCE_NS;
static bool has_keeper;

static bool is_enabled(void)
{
    return hd_sim.seeded || hd_sim.strict_host;
}

static hd_sim_grid *take_first(void)
{
    hd_sim_grid **first = &held;
    for (hd_sim_grid **link = &held; *link; link = &(*link)->next_held)
        if ((*link)->seed < (*first)->seed)
            first = link;
    hd_sim_grid *grid = *first;
    *first = grid->next_held;
    return grid;
}

static void *keep_gate(void *unused)
{
    pthread_mutex_lock(&lock);
    for (;;) {
        const bool is_turn = waiter_count && !running_grids && !running_copies;
        const uint64_t deadline = shut_at + (running_grids ? PATIENCE_NS : patience);
        if (!held) {
            pthread_cond_wait(&changed, &lock);
        } else if (!is_turn && hd_now_ns() < deadline) {
            const struct timespec until = {(time_t)(deadline / 1000000000),
                                           (long)(deadline % 1000000000)};
            pthread_cond_clockwait(&changed, &lock, CLOCK_MONOTONIC, &until);
        } else {
            hd_sim_grid *grid = take_first();
            patience = waiter_count ? PATIENCE_NS : SHORT_PATIENCE_NS;
            shut_at = hd_now_ns();
            pthread_mutex_unlock(&lock);
            hd_sim_grid_start(grid);
            pthread_mutex_lock(&lock);
        }
    }
    return unused;
}

bool hd_sim_gate_hold(hd_sim_grid *grid)
{
    if (!is_enabled())
        return false;
    pthread_t keeper;
    pthread_mutex_lock(&lock);
    if (!has_keeper && (has_keeper = hd_thread_start(&keeper, "heddle-gate", keep_gate, NULL)))
        pthread_detach(keeper);
    const bool holds = has_keeper;
    if (holds) {
        if (!held)
            shut_at = hd_now_ns();
        grid->next_held = held;
        held = grid;
        pthread_cond_signal(&changed);
    }
    pthread_mutex_unlock(&lock);
    return holds;
}

static void forget_waiters(uint64_t command)
{
    for (uint32_t i = waiter_count; i--;)
        if (awaited[i] == command)
            awaited[i] = awaited[--waiter_count];
}

void hd_sim_gate_observe(const heddle_event *event, int copies_begun)
{
    if (!is_enabled())
        return;
    pthread_mutex_lock(&lock);
    running_copies += copies_begun;
    if (event->kind == HEDDLE_EVENT_BLOCK && !event->other && waiter_count < MOST_WAITERS) {
        awaited[waiter_count++] = event->command;
        patience = PATIENCE_NS;
    } else if (event->kind == HEDDLE_EVENT_END || event->kind == HEDDLE_EVENT_BLOCK) {
        forget_waiters(event->command);
    }
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

static void count_grids(int change)
{
    pthread_mutex_lock(&lock);
    running_grids += change;
    shut_at = hd_now_ns();
    pthread_cond_signal(&changed);
    pthread_mutex_unlock(&lock);
}

void hd_sim_gate_grid_started(void)
{
    count_grids(1);
}

void hd_sim_gate_grid_ended(void)
{
    count_grids(-1);
}
