/* Finding programs. The caller frees each path; null means that there is none. */
#ifndef HD_TOOLS_SEARCH_H
#define HD_TOOLS_SEARCH_H

/* The file that the shell would run for `name`. */
char *hd_find_program(const char *name);

/* NVIDIA's nvcc, never one of Heddle's stand-ins for it. */
char *hd_find_real_nvcc(void);

#endif
