/* Memory, string lists, files and messages. heddle-cc is short-lived: one arena holds everything,
 * and an error ends the process, whose exit handler removes the temporary files. */
#ifndef HD_CC_SUPPORT_H
#define HD_CC_SUPPORT_H

#include "util/arena.h"
#include "util/text.h"

extern hd_arena hd_cc_arena;

typedef HD_VECTOR(const char *) hd_cc_list;

#define HD_CC_FORMAT(...) hd_arena_printf(&hd_cc_arena, __VA_ARGS__)
#define HD_CC_STRINGS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define HD_CC_ADD(list, ...) hd_cc_add_all(list, HD_CC_STRINGS(__VA_ARGS__))
#define HD_CC_IS_ANY(text, ...) hd_cc_is_any(text, HD_CC_STRINGS(__VA_ARGS__))
#define HD_CC_STARTS_ANY(text, ...) hd_cc_starts_any(text, HD_CC_STRINGS(__VA_ARGS__))

_Noreturn void hd_cc_fail(const char *format, ...) HD_PRINTF(1, 2);
void hd_cc_note(const char *format, ...) HD_PRINTF(1, 2);

/* These three take arrays that end with null. */
void hd_cc_add_all(hd_cc_list *list, const char *const *strings);
bool hd_cc_is_any(const char *text, const char *const *choices);
bool hd_cc_starts_any(const char *text, const char *const *prefixes);

void hd_cc_extend(hd_cc_list *list, const hd_cc_list *more);
bool hd_cc_contains(const hd_cc_list *list, const char *text);

/* Splits at unquoted `separators`, removing quotes and backslashes as a shell would. */
hd_cc_list hd_cc_split(const char *text, const char *separators);

/* Splits into lines, without their newlines. */
hd_cc_list hd_cc_lines(const char *text);

/* What follows `prefix` in `text`, or null if it does not start so. */
const char *hd_cc_after(const char *text, const char *prefix);
char *hd_cc_slice(const char *start, const char *end);

/* Moves the text into the arena. */
const char *hd_cc_finish(hd_text *text);

const char *hd_cc_base_name(const char *path);
const char *hd_cc_folder_name(const char *path);
const char *hd_cc_extension(const char *path); /* with its dot, or empty */
const char *hd_cc_with_extension(const char *path, const char *extension);
bool hd_cc_exists(const char *path);
bool hd_cc_is_file(const char *path); /* a regular one */
bool hd_cc_is_folder(const char *path);

/* A text file's contents, without a byte-order mark. */
const char *hd_cc_read(const char *path);

/* The path "-" is the standard output. */
void hd_cc_write(const char *path, const void *bytes, size_t length);
void hd_cc_write_text(const char *path, const char *text);

#endif
