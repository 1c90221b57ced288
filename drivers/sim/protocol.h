/* How heddle check and heddle profile talk to sim; docs/sim.md describes the records.
 *
 * The tool makes a channel and names it in HD_SIM_VARIABLE. Every process that loads sim reads one
 * JSON object of options there, and sends records, a JSON object to a line. */
#ifndef HD_SIM_PROTOCOL_H
#define HD_SIM_PROTOCOL_H

#define HD_SIM_VARIABLE "HEDDLE_SIM"

#include <string.h>

/* With -rdc, nvcc puts a prefix on the mangled name of a static kernel or variable. */
static inline const char *hd_sim_without_prefix(const char *name)
{
    const char *mangled =
        strncmp(name, "__nv_static_", strlen("__nv_static_")) ? NULL : strstr(name, "__Z");
    return mangled ? mangled + 1 : name;
}

#endif
