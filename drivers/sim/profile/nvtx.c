/* Receives NVTX's marks and ranges, from Heddle's headers or NVIDIA's, when NVTX_INJECTION64_PATH
 * names this library. */
#define HEDDLE_NVTX_PROFILER
#include "drivers/sim/profile/ranges.h"
#include "util/alloc.h"

#include <nvtx3/nvToolsExt.h>
#include <stdatomic.h>
#include <string.h>
#include <wchar.h>

#define MAX_NAME_BYTES 256
#define MAX_OPEN_RANGES 256 /* pushed by one thread; deeper ones are only counted */

int InitializeInjectionNvtx2(heddle_nvtx_exports exports);

static _Atomic uint64_t last_id;

/* Each domain nests its ranges separately, in one stack for the thread. */
static _Thread_local struct {
    struct {
        nvtxDomainHandle_t domain;
        uint64_t id;
    } open[MAX_OPEN_RANGES];
    int count, overflow;
} pushed;

/* Characters beyond ASCII become '?', whatever the locale. */
static const char *narrow(const wchar_t *wide, char name[MAX_NAME_BYTES])
{
    size_t length = 0;
    for (; wide && wide[length] && length < MAX_NAME_BYTES - 1; length++)
        name[length] = (char)((uint32_t)wide[length] < 0x80 ? wide[length] : L'?');
    name[length] = '\0';
    return name;
}

/* A registered string's handle is our copy of it. */
static const char *message_of(const nvtxEventAttributes_t *event, char name[MAX_NAME_BYTES])
{
    switch (event ? event->messageType : NVTX_MESSAGE_UNKNOWN) {
    case NVTX_MESSAGE_TYPE_ASCII: return event->message.ascii;
    case NVTX_MESSAGE_TYPE_UNICODE: return narrow(event->message.unicode, name);
    case NVTX_MESSAGE_TYPE_REGISTERED: return (const char *)event->message.registered;
    default: return NULL;
    }
}

#define MESSAGE(event) message_of(event, (char[MAX_NAME_BYTES]){0})
#define NARROW(wide) narrow(wide, (char[MAX_NAME_BYTES]){0})

static nvtxRangeId_t start(const char *name)
{
    uint64_t id = ++last_id;
    hd_sim_range_begin(id, name ? name : "");
    return id;
}

static void mark(const char *name)
{
    hd_sim_range_end(start(name));
}

static int depth_in(nvtxDomainHandle_t domain)
{
    int depth = pushed.overflow;
    for (int i = 0; i < pushed.count; i++)
        depth += pushed.open[i].domain == domain;
    return depth;
}

static int push_in(nvtxDomainHandle_t domain, const char *name)
{
    int depth = depth_in(domain);
    if (pushed.count == MAX_OPEN_RANGES) {
        pushed.overflow++;
    } else {
        pushed.open[pushed.count].domain = domain;
        pushed.open[pushed.count++].id = start(name);
    }
    return depth;
}

static int pop_in(nvtxDomainHandle_t domain)
{
    if (pushed.overflow) {
        pushed.overflow--;
        return depth_in(domain);
    }
    for (int i = pushed.count - 1; i >= 0; i--) {
        if (pushed.open[i].domain != domain)
            continue;
        hd_sim_range_end(pushed.open[i].id);
        pushed.count--;
        memmove(&pushed.open[i], &pushed.open[i + 1],
                (size_t)(pushed.count - i) * sizeof *pushed.open);
        return depth_in(domain);
    }
    return -1;
}

/* A handle stays valid until the process ends, so the copy is never freed. */
static void *keep(const char *text)
{
    return hd_strdup(text ? text : "");
}

/* The other calls only arrange their arguments for those above. */
typedef const nvtxEventAttributes_t *attributes;
typedef nvtxDomainHandle_t domain_handle;
/* clang-format off */
static void mark_event(attributes e) { mark(MESSAGE(e)); }
static void mark_wide(const wchar_t *text) { mark(NARROW(text)); }
static void mark_in(domain_handle d, attributes e) { (void)d; mark_event(e); }
static nvtxRangeId_t start_event(attributes e) { return start(MESSAGE(e)); }
static nvtxRangeId_t start_wide(const wchar_t *text) { return start(NARROW(text)); }
static nvtxRangeId_t start_in(domain_handle d, attributes e) { (void)d; return start_event(e); }
static void end_in(domain_handle d, nvtxRangeId_t id) { (void)d; hd_sim_range_end(id); }
static int push(const char *text) { return push_in(NULL, text); }
static int push_wide(const wchar_t *text) { return push(NARROW(text)); }
static int push_event(attributes e) { return push(MESSAGE(e)); }
static int push_event_in(domain_handle d, attributes e) { return push_in(d, MESSAGE(e)); }
static int pop(void) { return pop_in(NULL); }
static void *keep_wide(const wchar_t *text) { return keep(NARROW(text)); }
static void *keep_in(domain_handle d, const char *text) { (void)d; return keep(text); }
static void *keep_wide_in(domain_handle d, const wchar_t *text) { (void)d; return keep_wide(text); }
/* clang-format on */

#define SLOT(number, function) [number] = (heddle_nvtx_function)(function)

/* The numbers are those in nvtx3/nvToolsExt.h. */
static const heddle_nvtx_function receivers[HEDDLE_NVTX_MODULES][HEDDLE_NVTX_SLOTS] = {
    [HEDDLE_NVTX_CORE] = {SLOT(1, mark_event), SLOT(2, mark), SLOT(3, mark_wide),
                          SLOT(4, start_event), SLOT(5, start), SLOT(6, start_wide),
                          SLOT(7, hd_sim_range_end), SLOT(8, push_event), SLOT(9, push),
                          SLOT(10, push_wide), SLOT(11, pop)},
    [HEDDLE_NVTX_DOMAINS] = {SLOT(1, mark_in), SLOT(2, start_in), SLOT(3, end_in),
                             SLOT(4, push_event_in), SLOT(5, pop_in), SLOT(10, keep_in),
                             SLOT(11, keep_wide_in), SLOT(12, keep), SLOT(13, keep_wide)}};

int InitializeInjectionNvtx2(heddle_nvtx_exports exports)
{
    const heddle_nvtx_callbacks *callbacks = exports(HEDDLE_NVTX_CALLBACKS);
    for (int module = 1; callbacks && module < HEDDLE_NVTX_MODULES; module++) {
        heddle_nvtx_function **slots;
        unsigned count;
        if (!callbacks->get_table(module, &slots, &count))
            continue;
        for (unsigned slot = 1; slot < count && slot < HEDDLE_NVTX_SLOTS; slot++)
            if (receivers[module][slot])
                *slots[slot] = receivers[module][slot];
    }
    return callbacks != NULL;
}
