/* The pieces of heddle profile's page. */
#ifndef HD_TOOLS_PROFILE_HTML_H
#define HD_TOOLS_PROFILE_HTML_H

#include "tools/heddle/profile.h"

/* Writes text so that it stays text, in an element or in a quoted attribute. */
void hd_html_text(FILE *out, const char *text);

/* Each writes an svg element. */
void hd_draw_timeline(FILE *out, const json_t *report);
void hd_draw_occupancy(FILE *out, const json_t *occupancy);

#endif
