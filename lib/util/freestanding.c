/* The C library's string functions, for lib/loader, which runs without it. Nothing else links
 * this file. */
#include <stdatomic.h>
#include <string.h>

/* Stops the compiler from turning a loop into a call of the very function that holds it. */
#define KEEP_LOOP() atomic_signal_fence(memory_order_seq_cst)

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */
void *memcpy(void *restrict to, const void *restrict from, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = ((const char *)from)[i];
        KEEP_LOOP();
    }
    return to;
}

void *memset(void *to, int byte, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        ((char *)to)[i] = (char)byte;
        KEEP_LOOP();
    }
    return to;
}

size_t strlen(const char *text)
{
    size_t length = 0;
    for (; text[length]; length++)
        KEEP_LOOP();
    return length;
}

int strncmp(const char *left, const char *right, size_t limit)
{
    for (; limit && *left && *left == *right; limit--)
        left++, right++;
    return limit ? (unsigned char)*left - (unsigned char)*right : 0;
}

int strcmp(const char *left, const char *right)
{
    while (*left && *left == *right)
        left++, right++;
    return (unsigned char)*left - (unsigned char)*right;
}

char *strstr(const char *text, const char *part)
{
    for (const size_t length = strlen(part); strncmp(text, part, length) != 0; text++)
        if (!*text)
            return NULL;
    return (char *)text;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
