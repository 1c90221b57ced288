#include "util/channel.h"

#include "util/settings.h"
#include "util/system.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/shm.h>
#include <sys/stat.h>

#define FULL_RING_PAUSE_NS 200000

/* Shared memory has no use for this permission, so it can be a flag that needs no mapping. */
#define MISSED_MODE S_IXUSR

static hd_channel *map(int id)
{
    void *memory = shmat(id, NULL, 0);
    return (intptr_t)memory == -1 ? NULL : memory;
}

static void make_shared_mutex(pthread_mutex_t *mutex)
{
    pthread_mutexattr_t attributes;
    pthread_mutexattr_init(&attributes);
    pthread_mutexattr_setpshared(&attributes, PTHREAD_PROCESS_SHARED);
    pthread_mutexattr_setrobust(&attributes, PTHREAD_MUTEX_ROBUST);
    pthread_mutex_init(mutex, &attributes);
    pthread_mutexattr_destroy(&attributes);
}

hd_channel *hd_channel_create(char name[HD_CHANNEL_NAME_BYTES])
{
    const int id = shmget(IPC_PRIVATE, sizeof(hd_channel), S_IRUSR | S_IWUSR);
    if (id < 0)
        return NULL;
    hd_channel *channel = map(id);
    /* Linux lets others attach it still, for as long as anybody has it. */
    shmctl(id, IPC_RMID, NULL);
    if (!channel)
        return NULL;
    /* The token tells it from a later one with the same id. */
    channel->token = hd_now_ns();
    make_shared_mutex(&channel->sending);
    make_shared_mutex(&channel->listening);
    pthread_mutex_lock(&channel->listening);
    snprintf(name, HD_CHANNEL_NAME_BYTES, "%d:%" PRIx64, id, channel->token);
    return channel;
}

/* Returns the id, or -1 unless the name is that of something of a channel's size. */
static int look_up(const char *name, uint64_t *token, struct shmid_ds *status)
{
    char *rest;
    const int id = (int)strtol(name, &rest, 10);
    if (*rest != ':' || shmctl(id, IPC_STAT, status) || status->shm_segsz != sizeof(hd_channel))
        return -1;
    *token = strtoull(rest + 1, NULL, 16);
    return id;
}

static hd_channel *attach(const char *name)
{
    uint64_t token;
    struct shmid_ds status;
    const int id = look_up(name, &token, &status);
    if (id < 0)
        return NULL;
    hd_channel *channel = map(id);
    if (!channel) {
        status.shm_perm.mode |= MISSED_MODE;
        shmctl(id, IPC_SET, &status);
    } else if (channel->token != token) {
        shmdt(channel);
        return NULL;
    }
    return channel;
}

static hd_channel *to_tool;

static void attach_to_tool(void)
{
    to_tool = attach(hd_settings_get()->sim);
}

hd_channel *hd_channel_to_tool(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, attach_to_tool);
    return to_tool;
}

bool hd_channel_was_missed(const char *name)
{
    uint64_t token;
    struct shmid_ds status;
    return look_up(name, &token, &status) < 0 || status.shm_perm.mode & MISSED_MODE;
}

void hd_channel_lose(hd_channel *channel, hd_loss loss)
{
    channel->losses |= 1u << loss;
}

const char *hd_loss_reason(hd_loss loss)
{
    static const char *const reasons[] = {
#define HD_LOSS(NAME, reason) reason,
#include "util/losses.def"
#undef HD_LOSS
    };
    return reasons[loss];
}

/* How many of `wanted` bytes from that position come before the ring wraps. */
static size_t run_at(uint64_t position, uint64_t wanted)
{
    return HD_MIN(wanted, HD_CHANNEL_RING_BYTES - position % HD_CHANNEL_RING_BYTES);
}

void hd_channel_receive(hd_channel *channel, hd_text *text)
{
    const uint64_t end = channel->sent;
    uint64_t at = channel->received;
    if (end - at > HD_CHANNEL_RING_BYTES) { /* a stray write has hit it */
        hd_channel_lose(channel, HD_LOSS_RECORD);
        at = end;
    }
    for (size_t length; (length = run_at(at, end - at)); at += length)
        hd_text_append(text, channel->ring + at % HD_CHANNEL_RING_BYTES, length);
    channel->received = end;
}

static bool is_deserted(hd_channel *channel)
{
    const int error = channel->deserted ? EBUSY : pthread_mutex_trylock(&channel->listening);
    if (error != EBUSY)
        channel->deserted = true;
    if (!error || error == EOWNERDEAD)
        pthread_mutex_unlock(&channel->listening);
    return channel->deserted;
}

static void put(hd_channel *channel, const char *bytes, size_t count)
{
    while (count) {
        const uint64_t at = channel->sent, unread = at - channel->received;
        const size_t room = unread < HD_CHANNEL_RING_BYTES ? HD_CHANNEL_RING_BYTES - unread : 0;
        const size_t length = run_at(at, HD_MIN(count, room));
        memcpy(channel->ring + at % HD_CHANNEL_RING_BYTES, bytes, length);
        channel->sent = at + length;
        bytes += length;
        count -= length;
        if (!room && is_deserted(channel))
            return;
        if (!room)
            hd_sleep_ns(FULL_RING_PAUSE_NS);
    }
}

void hd_channel_send(hd_channel *channel, const char *line, size_t length)
{
    const int error = pthread_mutex_lock(&channel->sending);
    if (error)
        hd_channel_lose(channel, HD_LOSS_RECORD);
    if (error && error != EOWNERDEAD)
        return;
    if (error) { /* a process was killed in mid-line */
        pthread_mutex_consistent(&channel->sending);
        put(channel, "\n", 1);
    }
    put(channel, line, length);
    pthread_mutex_unlock(&channel->sending);
}
