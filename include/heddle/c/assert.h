/* <assert.h> for kernels in C, under heddle-cc -ptx. */
#include <stddef.h>

_Noreturn void __assertfail(const char *message, const char *file, unsigned line,
                            const char *function, size_t character_size);

#define static_assert _Static_assert
#undef assert
#ifdef NDEBUG
#define assert(condition) ((void)0)
#else
#define assert(condition) \
    ((condition) ? (void)0 : __assertfail(#condition, __FILE__, __LINE__, __func__, sizeof(char)))
#endif
