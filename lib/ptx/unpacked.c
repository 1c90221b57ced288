/* A kernel's first launch reads its module's text up to four times, and a module's kernels tend to
 * be first launched together. So the texts that were read last are kept. A mistake is cheap: even
 * 30 MiB are decompressed in about the time that one of their kernels takes to lower. */
#include "ptx/unpacked.h"

#include "ptx/parse/entry.h"
#include "util/alloc.h"
#include "util/list.h"

#include <cuda.h>
#include <stdlib.h>

/* Of idle texts and their parses. The latest stays, however large it is. */
enum { MOST_IDLE_BYTES = 32 << 20 };

struct hd_ptx_unpacked {
    hd_fatbin_entry entry; /* of kind 0 if it is lost */
    uint8_t *own_entry;
    /* Under the lock while it is idle, since any thread may then drop it. */
    hd_text text;
    hd_ptx_module *parsed;
    hd_list idle_link;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hd_list idle = {&idle, &idle}; /* the least recently read first */
static size_t idle_bytes;

static size_t bytes_of(const hd_ptx_unpacked *unpacked)
{
    return unpacked->text.length + (unpacked->parsed ? unpacked->parsed->arena.reserved : 0);
}

static void drop(hd_ptx_unpacked *unpacked)
{
    hd_ptx_free(unpacked->parsed);
    unpacked->parsed = NULL;
    hd_text_free(&unpacked->text);
}

static void leave_idle_list(hd_ptx_unpacked *unpacked)
{
    if (!hd_list_empty(&unpacked->idle_link))
        idle_bytes -= bytes_of(unpacked);
    hd_list_remove(&unpacked->idle_link);
}

static void claim(hd_ptx_unpacked *unpacked)
{
    pthread_mutex_lock(&lock);
    leave_idle_list(unpacked);
    pthread_mutex_unlock(&lock);
}

void hd_ptx_unpacked_release(hd_ptx_unpacked *unpacked)
{
    pthread_mutex_lock(&lock);
    idle_bytes += bytes_of(unpacked);
    while (idle_bytes > MOST_IDLE_BYTES && !hd_list_empty(&idle)) {
        hd_ptx_unpacked *oldest = HD_CONTAINER(idle.next, hd_ptx_unpacked, idle_link);
        leave_idle_list(oldest);
        drop(oldest);
    }
    hd_list_append(&idle, &unpacked->idle_link);
    pthread_mutex_unlock(&lock);
}

hd_ptx_unpacked *hd_ptx_unpacked_new(const hd_fatbin_entry *entry, hd_text *text)
{
    hd_ptx_unpacked *unpacked = hd_malloc(sizeof *unpacked);
    if (!unpacked)
        return NULL;
    *unpacked = (hd_ptx_unpacked){.entry = *entry, .text = *text};
    *text = (hd_text){0};
    hd_list_init(&unpacked->idle_link);
    return unpacked;
}

void hd_ptx_unpacked_free(hd_ptx_unpacked *unpacked)
{
    if (!unpacked)
        return;
    claim(unpacked);
    drop(unpacked);
    free(unpacked->own_entry);
    free(unpacked);
}

heddle_status hd_ptx_unpacked_hold(hd_ptx_unpacked *unpacked, const char **text, hd_text *log)
{
    claim(unpacked);
    heddle_status status = CUDA_SUCCESS;
    if (!unpacked->text.data)
        status = unpacked->entry.kind
                     ? hd_fatbin_unpack(&unpacked->entry, &unpacked->text, &(hd_bytes){0}, log)
                     : CUDA_ERROR_OUT_OF_MEMORY;
    if (status == CUDA_ERROR_OUT_OF_MEMORY)
        hd_text_puts(log, "error: out of memory while decompressing PTX\n");
    if (status)
        hd_text_free(&unpacked->text);
    *text = unpacked->text.data;
    return status;
}

heddle_status hd_ptx_unpacked_parse(hd_ptx_unpacked *unpacked, size_t length,
                                    hd_ptx_module **parsed, hd_text *log)
{
    const heddle_status status =
        unpacked->parsed
            ? CUDA_SUCCESS
            : hd_ptx_parse_in_place(unpacked->text.data, length, &unpacked->parsed, log);
    *parsed = unpacked->parsed;
    return status;
}

void hd_ptx_unpacked_leave_image(hd_ptx_unpacked *unpacked)
{
    hd_fatbin_entry *entry = &unpacked->entry;
    if (unpacked->own_entry || !entry->kind)
        return;
    /* The payload follows the header. */
    unpacked->own_entry = hd_memdup(entry->header.data, entry->header.size + entry->payload.size);
    if (unpacked->own_entry) {
        entry->header.data = unpacked->own_entry;
        entry->payload.data = unpacked->own_entry + entry->header.size;
    } else {
        *entry = (hd_fatbin_entry){0};
    }
}
