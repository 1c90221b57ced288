/* What sim was asked to do, and its way of answering. */
#ifndef HD_SIM_SESSION_H
#define HD_SIM_SESSION_H

#include "util/channel.h"

#include <jansson.h>

typedef struct hd_sim_session {
    const struct hd_sim_tool *tool;
    const json_t *options;
    hd_channel *channel; /* null unless a tool reads the records */
    bool seeded, strict_host, wants_progress;
    uint64_t seed;
    bool exhausted; /* memory has run out, so what sim knows has holes, and kernels stop */
} hd_sim_session;

/* Constant once open, apart from `exhausted`, which the lock covers. */
extern hd_sim_session hd_sim;

/* Reads the options the first time, and logs the reason if that fails. */
bool hd_sim_open_session(void);
bool hd_sim_is_profiling(void);

/* Whether --kernel lets this kernel be watched. */
bool hd_sim_selects(const char *kernel_name);

/* Counts this process among those that the tool watches. */
void hd_sim_announce(void);

/* Adds the type and the process's names, sends the record and releases it. Null stands for a lack
 * of memory. These three need the lock. */
void hd_sim_emit(const char *type, json_t *record);
void hd_sim_exhausted(void);
/* Says whether anything would go unreported if the process vanished now. */
void hd_sim_set_owing(bool owes);

/* Tells the tool, or else the log, that the results are incomplete. */
void hd_sim_lose(hd_loss loss);

/* A JSON string of any bytes, with those that are not UTF-8 replaced; null for null. */
json_t *hd_sim_json_text(const char *text);

/* A copy that lasts as long as the process, the same for equal strings. It has a lock of its own.
 */
const char *hd_sim_intern(const char *text);

#endif
