/* --strict-host. Device memory is protected whenever no kernel or copy is using it, and the gate
 * keeps kernels from running while host code does. A fault is reported, and the access then let
 * through. */
#include "drivers/sim/check/check.h"

#include "arch/interrupted.h"
#include "arch/memory.h"
#include "drivers/sim/check/findings.h"
#include "drivers/sim/session.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>

static struct sigaction previous_action;
static int users;

/* Other kinds may share a page with memory that the host can use. */
static bool is_guarded(const hd_sim_allocation *allocation)
{
    return hd_sim.strict_host && !allocation->freed &&
           (allocation->kind == HEDDLE_MEMORY_DEVICE || allocation->kind == HEDDLE_MEMORY_POOL);
}

static bool set_reachable(const hd_sim_allocation *allocation, bool reachable)
{
    const uint64_t start = allocation->address - allocation->address % HD_PAGE_BYTES;
    const uint64_t end = hd_round_up(allocation->address + allocation->bytes, HD_PAGE_BYTES);
    const bool failed =
        is_guarded(allocation) &&
        mprotect((void *)start, end - start, reachable ? PROT_READ | PROT_WRITE : PROT_NONE);
    if (failed)
        hd_sim_exhausted();
    return !failed;
}

/* Returns whether the fault was of sim's making. It is synchronous, so locks are safe to take. */
static bool let_through(uint64_t address, const ucontext_t *context)
{
    if (hd_sim_holds_lock())
        return false;
    hd_sim_lock();
    const hd_sim_allocation *allocation = hd_sim_find_allocation(address);
    if (!allocation)
        allocation = hd_sim_find_near(address, HD_PAGE_BYTES);
    const bool is_ours =
        allocation && is_guarded(allocation) &&
        address / HD_PAGE_BYTES >= allocation->address / HD_PAGE_BYTES &&
        address < hd_round_up(allocation->address + allocation->bytes, HD_PAGE_BYTES);
    const hd_sim_stack *stack =
        is_ours ? hd_sim_capture_interrupted(hd_interrupted_instruction(context)) : NULL;
    if (stack) {
        const char *action = hd_interrupted_was_writing(context) ? "write" : "read";
        const hd_finding finding = {.kind = HD_FINDING_OUT_OF_BOUNDS,
                                    .culprit = {.action = action, .stack = stack},
                                    .allocation = allocation};
        hd_check_report(&finding, "host code %ss device memory, at offset %" PRId64, action,
                        (int64_t)(address - allocation->address));
    }
    const bool is_open = is_ours && set_reachable(allocation, true);
    hd_sim_unlock();
    return is_open;
}

static void handle_fault(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    const bool handled =
        info->si_code == SEGV_ACCERR && let_through((uintptr_t)info->si_addr, context);
    errno = saved_errno;
    if (handled)
        return;
    if (previous_action.sa_flags & SA_SIGINFO) {
        previous_action.sa_sigaction(number, info, context);
    } else if (previous_action.sa_handler != SIG_DFL && previous_action.sa_handler != SIG_IGN) {
        previous_action.sa_handler(number);
    } else {
        signal(number, SIG_DFL);
        raise(number);
    }
}

void hd_strict_host_start(void)
{
    const struct sigaction action = {.sa_sigaction = handle_fault, .sa_flags = SA_SIGINFO};
    if (hd_sim.strict_host)
        sigaction(SIGSEGV, &action, &previous_action);
}

void hd_strict_host_count_users(int change)
{
    const bool was_open = users > 0;
    users += change;
    if (!hd_sim.strict_host || was_open == (users > 0))
        return;
    for (const hd_sim_allocation *at = hd_sim_oldest_allocation(); at; at = at->newer)
        set_reachable(at, users > 0);
}

void hd_strict_host_allocated(const hd_sim_allocation *allocation)
{
    set_reachable(allocation, users > 0);
}

void hd_strict_host_freeing(const hd_sim_allocation *allocation)
{
    set_reachable(allocation, true);
}
