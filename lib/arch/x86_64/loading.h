/* See arch/loading.h. */
#define HD_JUMP_BYTES 28
#define HD_JUMP_WITH_WORD_BYTES 22

static inline long hd_system_call(long number, const long arguments[6])
{
    register long fourth __asm__("r10") = arguments[3];
    register long fifth __asm__("r8") = arguments[4];
    register long sixth __asm__("r9") = arguments[5];
    __asm__ volatile("syscall"
                     : "+a"(number)
                     : "D"(arguments[0]), "S"(arguments[1]), "d"(arguments[2]), "r"(fourth),
                       "r"(fifth), "r"(sixth)
                     : "rcx", "r11", "memory");
    return number;
}

static inline void hd_write_far_jump(uint8_t *code, uintptr_t target)
{
    code[0] = 0x48, code[1] = 0xB8; /* movabs $target, %rax */
    memcpy(code + 2, &target, sizeof target);
    code[10] = 0xFF, code[11] = 0xE0; /* jmp *%rax */
}

static inline void hd_write_jump(uint8_t *code, uintptr_t target)
{
    enum { PROLOGUE = 16 };
    code[0] = 0xEB, code[1] = PROLOGUE - 2; /* jmp over it */
    hd_write_far_jump(code + PROLOGUE, target);
}

static inline void hd_write_jump_with_word(uint8_t *code, uintptr_t target, uintptr_t word)
{
    code[0] = 0x48, code[1] = 0xB9; /* movabs $word, %rcx */
    memcpy(code + 2, &word, sizeof word);
    hd_write_far_jump(code + 10, target);
}
