#ifndef HD_TESTS_SUITE_H
#define HD_TESTS_SUITE_H

#include <check.h>

/* Each test program defines this; the harness runs every case in a process of its own. */
Suite *hd_test_suite(void);

/* Adds a case to `suite`, with a timeout that a loaded machine meets. */
TCase *hd_test_case(Suite *suite, const char *name);

/* For grids that have no context: lets them use any memory. */
void hd_test_unconfine(void);

#endif
