/* The variables by which other people's packages are made to work on Heddle. */
#ifndef HD_TOOLS_CLIENTS_H
#define HD_TOOLS_CLIENTS_H

/* A part of hd_enter_environment. */
void hd_set_clients_variables(void (*report)(const char *name));

/* The variables that would mislead other kinds of command than this one. */
void hd_set_variables_for_command(const char *path);

/* Has clients allocate each array by itself, so that `heddle check` knows where it ends. */
void hd_expose_clients_allocations(void);

#endif
