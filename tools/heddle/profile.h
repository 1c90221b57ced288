/* heddle profile's outputs, each made from the report that --json writes. */
#ifndef HD_TOOLS_PROFILE_H
#define HD_TOOLS_PROFILE_H

#include "tools/heddle/watch.h"
#include "util/text.h"

#define HD_MODEL_NOTE \
    "Cycles come from a model that is not calibrated against hardware; the counts are exact."

typedef struct hd_stall_name {
    const char *key, *text;
} hd_stall_name;

/* Ends with a row of nulls. */
extern const hd_stall_name hd_stall_names[];

/* profile_report.c. Takes sim's records, and then makes the report of them all. */
void hd_profile_take(json_t *record, const char *type);
json_t *hd_profile_report(void);

/* profile_ranges.c. Gives each range the start and end of the work that was queued within it. */
void hd_place_ranges(json_t *ranges, const json_t *timeline);

/* profile_advice.c. Each returns an array of {problem, try}. */
json_t *hd_advise_on_line(const json_t *counts);
json_t *hd_advise_on_kernel(const json_t *kernel);

/* profile_text.c. A line of a source file, or null if it cannot be read. Lines count from 1. */
const char *hd_source_line(const char *path, int64_t number);
/* The text of one of the report's lines, from its source or its PTX, without indentation. */
const char *hd_line_text(const json_t *line);
/* "file:line", or "PTX:line". The caller frees it. */
char *hd_line_place(const json_t *line);

/* These return text in the buffer: a count with separators, and a time such as "1.5 ms". */
typedef char hd_number_buffer[32];
const char *hd_grouped(hd_number_buffer buffer, int64_t count);
const char *hd_duration(hd_number_buffer buffer, double ns);

void hd_profile_print_summary(FILE *out, const json_t *report);
json_t *hd_profile_trace(const json_t *report);
void hd_profile_write_html(FILE *out, const json_t *report);

#define HD_FOR_ELEMENTS(element, array)                                                      \
    for (size_t element##_index = 0, element##_once = 1; element##_once; element##_once = 0) \
        for (json_t * element; (element = json_array_get(array, element##_index));           \
             element##_index++)

#endif
