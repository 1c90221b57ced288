/* Choosing between a kernel's two forms, vectors and a thread at a time, by timing both on the
 * program's own blocks. Each block still runs once, in one form or the other.
 *
 * The forms take turns in the order A B B A B A A B ..., the Thue-Morse sequence. Plain alternation
 * would favour one of them if the blocks' work rose or fell steadily, as in a triangular matrix, or
 * alternated. The form with the lower mean time for a block wins, and runs until the next race. */
#include "drivers/cpu/race.h"

#include "arch/processor.h"

/* A race ends once each form has run MOST_BLOCKS. Long blocks are measured well enough sooner, and
 * cost more in the slower form, so FEWEST_BLOCKS each will do once ENOUGH_TICKS have been spent. */
enum { MOST_BLOCKS = 256, FEWEST_BLOCKS = 4, ENOUGH_TICKS = 4000000, MOST_LAUNCHES_BETWEEN = 256 };
/* A turn is TURN short blocks, or two long ones. A block prefetches for the next, so with shorter
 * turns one form would be credited with the other's prefetching. */
enum { TURN = 32, SHORT_BLOCK_TICKS = 16000 };

static void run_and_time(hd_warp *warp)
{
    hd_race *race = warp->block->code->data;
    int form = __builtin_parity(race->turns++ / TURN);
    uint64_t start = hd_ticks();
    race->forms[form]->entry(warp);
    uint64_t taken = hd_ticks() - start;
    if (taken > SHORT_BLOCK_TICKS)
        race->turns += TURN / 2 - 1;
    race->ticks[form] += taken;
    race->blocks[form]++;

    uint64_t ticks[2] = {race->ticks[0], race->ticks[1]},
             blocks[2] = {race->blocks[0], race->blocks[1]};
    uint64_t fewer = HD_MIN(blocks[0], blocks[1]);
    if (fewer >= MOST_BLOCKS || (fewer >= FEWEST_BLOCKS && ticks[0] + ticks[1] > ENOUGH_TICKS))
        *race->choice = race->forms[ticks[1] / blocks[1] < ticks[0] / blocks[0]];
}

void hd_race_prepare(hd_race *race, const hd_compiled *compiled,
                     _Atomic(const hd_warp_code *) *choice)
{
    if (!compiled->by_lane.entry) {
        *choice = &compiled->code;
        return;
    }
    race->code = compiled->code;
    race->code.entry = run_and_time;
    race->code.data = race;
    race->forms[0] = &compiled->code;
    race->forms[1] = &compiled->by_lane;
    race->choice = choice;
    race->ready = true;
    *choice = &race->code;
}

/* The data may change, and the winner with it. So there is a new race after 1, 2, 4 ... 256
 * launches, and then after every 256. Launches that begin during a race are not counted. */
void hd_race_note_launch(hd_race *race)
{
    if (!race->ready || *race->choice == &race->code)
        return;
    uint32_t launches = ++race->launches;
    if (!hd_is_power_of_two(launches) && launches % MOST_LAUNCHES_BETWEEN)
        return;
    for (int form = 0; form < 2; form++) {
        race->ticks[form] = 0;
        race->blocks[form] = 0;
    }
    *race->choice = &race->code;
}
