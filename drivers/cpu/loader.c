#include "drivers/cpu/loader.h"

#include "arch/processor.h"
#include "drivers/cpu/cache.h"
#include "drivers/cpu/notes.h"
#include "util/alloc.h"
#include "util/descriptor.h"
#include "util/settings.h"
#include "util/valgrind.h"

#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

typedef void any_function(void);

static void fill_table(any_function **table)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    /* Several modules may share one library, which may be running already. */
    if (!table[0]) {
#define X(name, function, result, ...) \
    table[HD_JIT_##name] = (any_function *)_Generic(&function, result(*)(__VA_ARGS__): function);
        HD_JIT_RUNTIME(X)
#undef X
        for (size_t i = 0; i < HD_HELPER_COUNT; i++)
            table[HD_JIT_FIRST_HELPER + i] = (any_function *)hd_helper_table[i];
    }
    pthread_mutex_unlock(&lock);
}

typedef struct opening {
    char path[PATH_MAX], error[256];
    void *library, *entries, *table;
    atomic_bool one_side_done; /* the thread that opens, or the one that waits */
} opening;

static void open_here(opening *o)
{
    o->library = hd_open_library(o->path, RTLD_NOW | RTLD_LOCAL);
    o->entries = o->library ? dlsym(o->library, HD_JIT_ENTRY_SYMBOL) : NULL;
    o->table = o->entries ? dlsym(o->library, HD_JIT_TABLE_SYMBOL) : NULL;
    if (!o->table)
        snprintf(o->error, sizeof o->error, "%s", dlerror());
}

static void discard(opening *o)
{
    if (o && o->library)
        dlclose(o->library);
    free(o);
}

static void *open_for_worker(void *argument)
{
    opening *o = argument;
    open_here(o);
    if (atomic_exchange(&o->one_side_done, true))
        discard(o);
    return NULL;
}

/* A library's constructor holds the dynamic loader's lock, and may be waiting for a kernel. So a
 * thread of Heddle's has another one take that lock, and waits only so long. Returns null if it
 * gave up. */
static opening *open_within(const char *path, time_t seconds)
{
    opening *o = hd_calloc(1, sizeof *o);
    if (!o)
        return NULL;
    snprintf(o->path, sizeof o->path, "%s", path);
    pthread_t thread;
    if (!hd_thread_is_ours()) {
        open_here(o);
        return o;
    }
    if (!hd_thread_start(&thread, "heddle-loader", open_for_worker, o)) {
        free(o);
        return NULL;
    }
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += seconds;
    if (!pthread_timedjoin_np(thread, NULL, &deadline))
        return o;
    pthread_detach(thread);
    return atomic_exchange(&o->one_side_done, true) ? o : NULL;
}

/* Without a log, the caller has another way to go on. */
static hd_compiled *open_library(const char *path, const hd_jit_reply *reply, const hd_jit_job *job,
                                 hd_text *log)
{
    opening *o = open_within(path, log ? 30 : 1);
    hd_compiled *compiled = o && o->table ? hd_calloc(1, sizeof *compiled) : NULL;
    if (!compiled) {
        hd_text_puts(log,
                     o && !o->table ? o->error : "out of memory, or the dynamic loader is busy");
        discard(o);
        return NULL;
    }
    fill_table(o->table);
    void (**entries)(hd_warp *) = o->entries;
    compiled->code.entry = entries[0];
    compiled->code.whole_block = reply->whole_block;
    compiled->code.stack_bytes = reply->frame_bytes + reply->call_bytes * job->call_depth;
    compiled->by_lane = compiled->code;
    compiled->by_lane.entry = entries[1];
    compiled->library = o->library;
    free(o);
    return compiled;
}

/* The dynamic loader knows a library by its path, and descriptors' numbers come round again. So no
 * two of these paths are spelled alike: a serial number's bits become "./" and "/". */
static void spell_path(hd_text *path, int folder, int file)
{
    static _Atomic uint64_t serials = 1;
    /* Not /proc/self, which a debugger would take for its own. */
    hd_text_printf(path, "/proc/%d/fd/%d/", (int)getpid(), folder);
    for (uint64_t serial = serials++; serial; serial /= 2)
        hd_text_puts(path, serial % 2 ? "./" : "/");
    hd_text_printf(path, "%d", file);
}

/* The library stays mapped once its file is closed. The path goes through a second descriptor, for
 * the folder of descriptors, so that from then on it leads nowhere: a debugger that followed it to
 * a pipe of the program's would hang. */
static hd_compiled *open_from_memory(const hd_jit_object *object, const hd_jit_job *job,
                                     hd_text *log)
{
    hd_compiled *compiled = NULL;
    hd_descriptor file = {0}, folder = {0};
    hd_text path = {0};
    if (hd_descriptor_keep(&file, hd_open_memory_file("heddle-kernel")) &&
        hd_write_all(file.number, object->bytes, object->reply.length) &&
        hd_descriptor_keep(&folder, hd_open("/proc/self/fd", O_PATH | O_DIRECTORY, 0))) {
        spell_path(&path, folder.number, file.number);
        compiled = path.failed ? NULL : open_library(path.data, &object->reply, job, log);
    } else {
        hd_text_printf(log, "cannot hold the code in memory: %s", strerror(errno));
    }
    hd_text_free(&path);
    hd_descriptor_close(&folder);
    hd_descriptor_close(&file);
    return compiled;
}

static void describe(const hd_jit_job *job, hd_jit_request *request, hd_cache_entry *entry)
{
    const char *target = hd_settings_get()->jit_target;
    /* The compiler runs outside valgrind, and would see instructions that valgrind lacks. */
    if (!target && RUNNING_ON_VALGRIND)
        target = hd_level_name(hd_processor_level());
    *request = (hd_jit_request){.shape = job->shape};
    snprintf(request->target, sizeof request->target, "%s", target ? target : "");
    hd_cache_locate(request, job->ir_digest, entry);
}

hd_compiled *hd_compiled_find(const hd_jit_job *job)
{
    hd_jit_request request;
    hd_jit_reply reply;
    hd_cache_entry entry;
    describe(job, &request, &entry);
    if (!hd_cache_check(&entry, &reply, NULL))
        return NULL;
    if (job->ir.bytes) /* the code is known, but not under this source */
        hd_cache_link(job->source, &entry);
    return open_library(entry.path, &reply, job, NULL);
}

static bool store(const hd_jit_job *job, const char *ir, const hd_cache_entry *entry,
                  const hd_jit_object *object)
{
    hd_text notes = {0};
    bool stored = entry->path[0] && hd_notes_write(ir, job->ir_digest, &notes) &&
                  hd_cache_store(entry, object, &notes);
    if (stored)
        hd_cache_link(job->source, entry);
    hd_text_free(&notes);
    return stored;
}

hd_compiled *hd_compiled_build(const hd_jit_job *job, hd_text *log)
{
    hd_jit_request request;
    hd_jit_object object;
    hd_cache_entry entry;
    describe(job, &request, &entry);
    request.length = job->ir.length;
    char *ir = hd_text_unpack(&job->ir);
    if (!ir)
        hd_text_puts(log, "out of memory");
    const bool built = ir && hd_jit_compile(&request, ir, &object, log);
    const bool stored = built && store(job, ir, &entry, &object);
    free(ir);
    if (!built)
        return NULL;
    hd_compiled *compiled = stored ? open_library(entry.path, &object.reply, job, NULL) : NULL;
    if (!compiled)
        compiled = open_from_memory(&object, job, log);
    free(object.bytes);
    return compiled;
}

void hd_compiled_free(hd_compiled *compiled)
{
    if (!compiled)
        return;
    dlclose(compiled->library);
    free(compiled);
}
