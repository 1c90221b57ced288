/* See arch/interrupted.h. */

/* A general protection fault has no address. It comes from a misaligned vector, or from an address
 * whose top bits are not all alike. */
static inline uintptr_t hd_interrupted_address(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL ? UINTPTR_MAX : (uintptr_t)info->si_addr;
}

static inline const void *hd_interrupted_instruction(const ucontext_t *thread)
{
    return (const void *)thread->uc_mcontext.gregs[REG_RIP];
}

static inline bool hd_interrupted_was_writing(const ucontext_t *thread)
{
    enum { PAGE_FAULT_WAS_WRITE = 2 };
    return thread->uc_mcontext.gregs[REG_ERR] & PAGE_FAULT_WAS_WRITE;
}

static inline void hd_interrupted_redirect(ucontext_t *thread, uint8_t *top,
                                           void (*function)(void *), void *argument)
{
    greg_t *registers = thread->uc_mcontext.gregs;
    registers[REG_RSP] = (greg_t)(top - sizeof(void *)); /* as after a call */
    registers[REG_RDI] = (greg_t)argument;
    registers[REG_RIP] = (greg_t)function;
}
