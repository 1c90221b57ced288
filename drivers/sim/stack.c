#include "drivers/sim/stack.h"

#include "drivers/sim/session.h"
#include "util/alloc.h"
#include "util/map.h"
#include "util/system.h"

#include <execinfo.h>
#include <limits.h>
#include <link.h>
#include <stdlib.h>
#include <string.h>

enum { CAPTURED = 40, KEPT = 12 };

typedef struct frame {
    const char *object;
    uintptr_t address;
} frame;

struct hd_sim_stack {
    void *captured[CAPTURED];
    frame frames[KEPT];
    uint32_t count;
    bool passed_heddle; /* some frame was Heddle's */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static hd_map stacks; /* by the bytes of `captured` */

static int find_object(struct dl_phdr_info *info, size_t size, void *argument)
{
    (void)size;
    frame *found = argument;
    const uintptr_t address = found->address - info->dlpi_addr;
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_LOAD &&
            address - info->dlpi_phdr[i].p_vaddr < info->dlpi_phdr[i].p_memsz) {
            char path[PATH_MAX];
            const char *name = *info->dlpi_name ? info->dlpi_name : "/proc/self/exe";
            *found = (frame){hd_sim_intern(realpath(name, path)), address};
            return 1;
        }
    }
    return 0;
}

static bool is_heddle(const char *object)
{
    static const char folder[] = "/lib/heddle/";
    const char *prefix = hd_install_prefix();
    const size_t length = strlen(prefix);
    return !strncmp(object, prefix, length) && !strncmp(object + length, folder, sizeof folder - 1);
}

static void resolve(hd_sim_stack *stack, int depth)
{
    for (int i = 0; i < depth; i++) {
        /* A return address may belong to the next line; the byte before it is the call's. */
        frame found = {NULL, (uintptr_t)stack->captured[i] - 1};
        dl_iterate_phdr(find_object, &found);
        if (found.object && is_heddle(found.object)) {
            /* The frames so far, such as the C library's, were working for Heddle. */
            stack->passed_heddle = true;
            stack->count = 0;
        } else if (found.object && stack->count < KEPT) {
            stack->frames[stack->count++] = found;
        }
    }
}

static const hd_sim_stack *intern(void *const *captured, int depth)
{
    const size_t bytes = (size_t)depth * sizeof *captured;
    pthread_mutex_lock(&lock);
    hd_sim_stack *stack = hd_map_get_text(&stacks, (const char *)captured, bytes);
    if (!stack && (stack = hd_calloc(1, sizeof *stack))) {
        memcpy((void *)stack->captured, (const void *)captured, bytes);
        resolve(stack, depth);
        if (!hd_map_put_text(&stacks, (const char *)stack->captured, bytes, stack)) {
            free(stack);
            stack = NULL;
        }
    }
    pthread_mutex_unlock(&lock);
    return stack && stack->count ? stack : NULL;
}

const hd_sim_stack *hd_sim_capture_stack(void)
{
    void *captured[CAPTURED];
    return intern(captured, backtrace(captured, CAPTURED));
}

const hd_sim_stack *hd_sim_capture_interrupted(const void *pc)
{
    void *captured[CAPTURED];
    const int depth = backtrace(captured, CAPTURED);
    int first = 0;
    while (first < depth && captured[first] != pc)
        first++;
    if (first == depth)
        return NULL;
    captured[first] = (char *)captured[first] + 1; /* as if it were a return address */
    const hd_sim_stack *stack = intern(captured + first, depth - first);
    return stack && !stack->passed_heddle ? stack : NULL;
}

json_t *hd_sim_stack_json(const hd_sim_stack *stack)
{
    json_t *frames = stack ? json_array() : NULL;
    for (uint32_t i = 0; frames && i < stack->count; i++)
        json_array_append_new(frames, json_pack("[o, I]", hd_sim_json_text(stack->frames[i].object),
                                                (json_int_t)stack->frames[i].address));
    return frames;
}
