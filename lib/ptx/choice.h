/* Which of an image's forms a device takes, and what to say where it takes none. */
#ifndef HD_PTX_CHOICE_H
#define HD_PTX_CHOICE_H

#include "image/fatbin.h"

/* The PTX entry that a driver would take. Failing that, if a driver would run some of the machine
 * code, the PTX that best stands in for it. */
heddle_status hd_ptx_choose_entry(hd_bytes entries, uint32_t device, hd_fatbin_entry *chosen,
                                  hd_text *log);

/* The machine code that a driver would take, or an entry of kind 0. */
hd_fatbin_entry hd_ptx_choose_machine_code(hd_bytes entries, uint32_t device);

/* For a device whose PTX is invalid: names a model that would take newer PTX, if there is one. */
void hd_ptx_suggest_newer(hd_bytes entries, uint32_t device, hd_text *log);

/* Fails if the device does not run text with this header. A bad header is left to the parser. */
heddle_status hd_ptx_check_device(const char *text, size_t length, uint32_t device, hd_text *log);

heddle_status hd_ptx_refuse_machine_code(const void *image, uint32_t device, hd_text *log);

#endif
