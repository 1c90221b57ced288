#include "core/queue/stall.h"

#include "core/queue/command.h"
#include "util/descriptor.h"
#include "util/text.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool is_heddles_thread(long id)
{
    static const char prefix[] = "heddle";
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%ld/comm", id);
    hd_text name = {0};
    bool own = hd_text_read_file(&name, path) &&
               !strncmp(hd_text_string(&name), prefix, sizeof prefix - 1);
    hd_text_free(&name);
    return own;
}

static bool is_only_thread_of_program(void)
{
    /* A program's threads inherit its name, which could be mistaken for one of ours. */
    if (is_heddles_thread(getpid()))
        return false;
    DIR *threads = hd_open_folder("/proc/self/task");
    if (!threads)
        return false;
    bool alone = true;
    for (const struct dirent *entry; alone && (entry = readdir(threads));) {
        long id = strtol(entry->d_name, NULL, 10);
        alone = !id || id == gettid() || is_heddles_thread(id);
    }
    closedir(threads);
    return alone;
}

/* Each line of `mappings` begins as "7f00-7f80 rw-p", where p is for private. */
static bool is_private(const char *mappings, uint64_t address)
{
    for (char *line = (char *)mappings; line && *line; line = strchr(line, '\n')) {
        uint64_t start = strtoull(line, &line, 16);
        uint64_t end = *line == '-' ? strtoull(line + 1, &line, 16) : 0;
        if (start <= address && address < end)
            return !strncmp(line, " rw-p", strlen(" rw-p"));
    }
    return false;
}

/* Whether every command that has started is an unsatisfied wait, and one of them is the context's.
 * With `mappings`, each awaited word must also be private. */
static bool only_waits_remain(const hd_context *context, const char *mappings)
{
    bool waits = false;
    HD_FOR_LIST (outer, hd_contexts()) {
        const hd_context *owner = HD_CONTAINER(outer, hd_context, link);
        HD_FOR_LIST (link, &owner->commands) {
            const hd_command *command = HD_CONTAINER(link, hd_command, context_link);
            if (command->blockers)
                continue;
            const hd_work_type *type = command->work->type;
            CUdeviceptr word =
                type->awaited_word && !owner->error ? type->awaited_word(command) : 0;
            if (!word || (mappings && !is_private(mappings, word)))
                return false;
            waits |= owner == context;
        }
    }
    return waits;
}

bool hd_context_is_stalled(const hd_context *context)
{
    /* The words are read again once no thread is left that could have written one meanwhile. */
    hd_text mappings = {0};
    bool stalled = only_waits_remain(context, NULL) && is_only_thread_of_program() &&
                   hd_text_read_file(&mappings, "/proc/self/maps") &&
                   only_waits_remain(context, hd_text_string(&mappings));
    hd_text_free(&mappings);
    return stalled;
}
