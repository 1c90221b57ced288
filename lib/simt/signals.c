#include "simt/signals.h"

#include "arch/interrupted.h"
#include "simt/worker.h"

#include <cuda.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdio.h>

/* A host that installs a handler usually keeps the one that it replaced, to call or restore later.
 * That must lead to the handler before it, not back to its own. So each time Heddle puts itself
 * first it uses another entry point, which stands for the handler that it displaced. */
#define LEVELS(X) X(0) X(1) X(2) X(3) X(4) X(5) X(6) X(7) X(8) X(9) X(10) X(11)
#define LEVEL_COUNT 12

typedef void signal_handler(int signal, siginfo_t *info, void *context);

typedef struct handler_chain {
    struct sigaction displaced[LEVEL_COUNT];
    unsigned claims;
} handler_chain;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER; /* for changes to the chains */
static handler_chain segv_chain, bus_chain;

static handler_chain *chain_of(int signal)
{
    return signal == SIGSEGV ? &segv_chain : &bus_chain;
}

HD_BARE_FRAME static void leave_faulted_block(void *argument)
{
    hd_slot *slot = argument;
    hd_stack_jump(NULL, slot->home_stack, &slot->home);
}

/* Returning from the handler, rather than jumping out of it, restores the signal mask. */
static void end_block(hd_slot *slot, const siginfo_t *info, ucontext_t *context)
{
    slot->worker->fault_address = (void *)hd_interrupted_address(info);
    slot->worker->fault_message[0] = '\0';
    slot->outcome = HD_BLOCK_FAULTED;
    hd_interrupted_redirect(context, slot->fibers[0].stack.top, leave_faulted_block, slot);
}

static void pass_on(const struct sigaction *host, int signal, siginfo_t *info, void *context)
{
    bool was_sent = info->si_code <= 0;
    if (host->sa_handler == SIG_IGN && was_sent)
        return;
    bool has_handler = host->sa_handler != SIG_DFL && host->sa_handler != SIG_IGN;
    if (!has_handler || (host->sa_flags & SA_RESETHAND))
        sigaction(signal, &(struct sigaction){.sa_handler = SIG_DFL}, NULL);
    if (!has_handler) {
        /* A real fault happens again on return, this time with the default action. */
        if (was_sent)
            raise(signal);
    } else if (host->sa_flags & SA_SIGINFO) {
        host->sa_sigaction(signal, info, context);
    } else {
        host->sa_handler(signal);
    }
}

static _Atomic uint64_t holds; /* how often writes have been held or released; odd while held */
static pthread_rwlock_t own_writes = PTHREAD_RWLOCK_INITIALIZER; /* which writers share */

void hd_signals_begin_writing(void)
{
    pthread_rwlock_rdlock(&own_writes);
}

void hd_signals_end_writing(void)
{
    pthread_rwlock_unlock(&own_writes);
}

void hd_signals_hold_writes(void)
{
    hd_signals_claim();
    pthread_rwlock_wrlock(&own_writes);
    holds++;
}

void hd_signals_release_writes(void)
{
    holds++;
    pthread_rwlock_unlock(&own_writes);
}

/* The hold may be over before the handler runs, so any fault since one is tried again. A real fault
 * then comes a second time. */
static bool waited_for_hold(const siginfo_t *info)
{
    static HD_FAST_THREAD_LOCAL uint64_t tried_at;
    if (!info || info->si_code != SEGV_ACCERR || holds == tried_at)
        return false;
    while ((tried_at = holds) % 2)
        sched_yield();
    return true;
}

static void handle(unsigned level, int signal, siginfo_t *info, void *context)
{
    hd_slot *slot = hd_this_worker ? hd_this_worker->running : NULL;
    if (slot && slot->outcome == HD_BLOCK_RUNNING && info && info->si_code > 0)
        end_block(slot, info, context);
    else if (signal != SIGSEGV || !waited_for_hold(info))
        pass_on(&chain_of(signal)->displaced[level], signal,
                info ? info : &(siginfo_t){.si_signo = signal, .si_code = SI_USER}, context);
}

#define DEFINE_HANDLER(level)                                              \
    static void handle_##level(int signal, siginfo_t *info, void *context) \
    {                                                                      \
        handle(level, signal, info, context);                              \
    }
LEVELS(DEFINE_HANDLER)

#define NAME_HANDLER(level) handle_##level,
static signal_handler *const handlers[LEVEL_COUNT] = {LEVELS(NAME_HANDLER)};

static bool is_claimed(int signal, struct sigaction *current)
{
    if (sigaction(signal, NULL, current))
        return true;
    /* A host that restores a handler with signal() loses its flags. */
    for (unsigned level = 0; level < LEVEL_COUNT; level++)
        if (current->sa_sigaction == handlers[level])
            return current->sa_flags & SA_SIGINFO;
    return false;
}

static unsigned level_for(handler_chain *chain, const struct sigaction *host)
{
    for (unsigned level = 0; level < HD_MIN(chain->claims, LEVEL_COUNT); level++) {
        if (handlers[level] == host->sa_sigaction)
            return level;
        if (chain->displaced[level].sa_handler == host->sa_handler) {
            chain->displaced[level] = *host;
            return level;
        }
    }
    /* Levels are reused in turn, apart from the first, where every chain ends. */
    unsigned claim = chain->claims++;
    unsigned level = claim ? 1 + (claim - 1) % (LEVEL_COUNT - 1) : 0;
    chain->displaced[level] = *host;
    return level;
}

static void claim(int signal)
{
    struct sigaction host;
    if (is_claimed(signal, &host))
        return;
    pthread_mutex_lock(&lock);
    if (!is_claimed(signal, &host)) {
        struct sigaction ours = {.sa_sigaction = handlers[level_for(chain_of(signal), &host)],
                                 .sa_mask = host.sa_mask,
                                 .sa_flags = SA_SIGINFO | SA_ONSTACK |
                                             (host.sa_flags & (SA_NODEFER | SA_RESTART))};
        sigaction(signal, &ours, NULL);
    }
    pthread_mutex_unlock(&lock);
}

static _Atomic uint64_t submissions = 1, checked_submissions;

void hd_signals_note_submission(void)
{
    atomic_store_explicit(&submissions, submissions + 1, memory_order_release);
}

void hd_signals_claim(void)
{
    uint64_t covered = submissions;
    if (hd_this_worker && covered == checked_submissions)
        return;
    claim(SIGSEGV);
    claim(SIGBUS);
    atomic_store_explicit(&checked_submissions, covered, memory_order_release);
}

void hd_signals_use_stack(const hd_region *stack)
{
    sigaltstack(&(stack_t){.ss_sp = stack->base, .ss_size = stack->size}, NULL);
}

heddle_status hd_signals_explain(const hd_slot *slot, const void *address, char *message,
                                 size_t size)
{
    bool overflow = slot->extension && slot->extension->guards(slot->extension, address);
    for (uint32_t i = 0; i < slot->fiber_count; i++)
        overflow |= hd_region_guards(&slot->fibers[i].stack.region, address);
    if (overflow) {
        snprintf(message, size, "a thread's stack overflowed");
        return CUDA_ERROR_HARDWARE_STACK_ERROR;
    }
    if (hd_region_guards(&slot->shared, address))
        snprintf(message, size, "illegal access at offset %lld of the %u bytes of shared memory",
                 (long long)((intptr_t)address - (intptr_t)slot->block.shared),
                 slot->block.shared_bytes);
    else if (hd_region_guards(&slot->local, address))
        snprintf(message, size, "illegal access outside local memory");
    else if ((uintptr_t)address == UINTPTR_MAX)
        snprintf(message, size, "illegal access at an address that is misaligned or out of range");
    else
        snprintf(message, size, "illegal access at address 0x%llx",
                 (unsigned long long)(uintptr_t)address);
    return CUDA_ERROR_ILLEGAL_ADDRESS;
}
