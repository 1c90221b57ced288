/* The way from every process of a command to the heddle check or heddle profile that watches it.
 *
 * It is System V shared memory, named in HEDDLE_SIM. That takes no descriptor and no disk, so a
 * program cannot close it or fill it up, and it goes away with the last process that has it. Lines
 * travel through a ring. That something is missing is told by a flag or a count, which cannot fail.
 */
#ifndef HD_UTIL_CHANNEL_H
#define HD_UTIL_CHANNEL_H

#include "util/text.h"

#include <pthread.h>

#define HD_CHANNEL_NAME_BYTES 32
#define HD_CHANNEL_OPTIONS_BYTES 65536
#define HD_CHANNEL_RING_BYTES 262144

typedef enum hd_loss {
#define HD_LOSS(NAME, reason) HD_LOSS_##NAME,
#include "util/losses.def"
#undef HD_LOSS
    HD_LOSSES
} hd_loss;

typedef struct hd_channel {
    _Atomic uint32_t losses; /* a bit for each */
    /* Processes that have started the driver; that have loaded sim; that have then exited in good
     * order; and that know something which they have not sent yet. */
    _Atomic uint32_t started, watched, finished, owing;
    char options[HD_CHANNEL_OPTIONS_BYTES]; /* the tool's, as text */

    /* The rest is channel.c's own. */
    uint64_t token;
    pthread_mutex_t sending;   /* held for a whole line */
    pthread_mutex_t listening; /* held by the tool, so that its death shows */
    _Atomic bool deserted;
    _Atomic uint64_t sent, received; /* bytes, ever */
    char ring[HD_CHANNEL_RING_BYTES];
} hd_channel;

/* For the tool, whose calling thread must outlive the channel's use. Null with errno set. */
hd_channel *hd_channel_create(char name[HD_CHANNEL_NAME_BYTES]);

/* Appends what has arrived, which may end in mid-line. */
void hd_channel_receive(hd_channel *channel, hd_text *text);

/* Whether some process had no room to attach it. */
bool hd_channel_was_missed(const char *name);

/* For a process of the command: the channel that HEDDLE_SIM names, attached the first time. Null if
 * there is none, or it cannot be attached. */
hd_channel *hd_channel_to_tool(void);

/* Waits while the ring is full, unless the tool has gone. `line` ends with its newline. */
void hd_channel_send(hd_channel *channel, const char *line, size_t length);

void hd_channel_lose(hd_channel *channel, hd_loss loss);
const char *hd_loss_reason(hd_loss loss);

#endif
