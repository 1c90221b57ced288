/* What lib/loader needs: system calls without the C library, and jumps to write over code. An
 * architecture defines these constants:
 *
 *   HD_JUMP_BYTES             the size of hd_write_jump's code
 *   HD_JUMP_WITH_WORD_BYTES   that of hd_write_jump_with_word's
 */
#ifndef HD_ARCH_LOADING_H
#define HD_ARCH_LOADING_H

#include <stdint.h>
#include <string.h>

/* Returns the result, or an errno negated. */
static inline long hd_system_call(long number, const long arguments[6]);

/* For the start of a function that is not variadic. `target` gets the function's arguments. It
 * avoids the end of the prologue, where a debugger may have a breakpoint, and will later put the
 * old byte back. */
static inline void hd_write_jump(uint8_t *code, uintptr_t target);

/* For the start of a function of three integers or pointers. `target` gets `word` as a fourth. */
static inline void hd_write_jump_with_word(uint8_t *code, uintptr_t target, uintptr_t word);

#include "arch/host/loading.h"

#endif
