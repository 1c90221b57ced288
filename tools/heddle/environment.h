/* The environment in which programs and builds use Heddle. */
#ifndef HD_TOOLS_ENVIRONMENT_H
#define HD_TOOLS_ENVIRONMENT_H

/* Changes this process's environment; doing so twice changes nothing more. `report`, which may be
 * null, is told each variable's name. */
void hd_enter_environment(void (*report)(const char *name));

/* Takes back the flags that are meant for an nvcc which is called by its full path. */
void hd_remove_nvcc_flags(void);

#endif
