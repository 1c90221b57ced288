/* Opening back ends, and the table of callbacks that they are given. */
#ifndef HD_CORE_WORK_HOST_H
#define HD_CORE_WORK_HOST_H

#include <heddle/driver.h>

extern const heddle_host hd_host;

/* Logs why it fails. Call it without the lock. */
const heddle_driver *hd_backend_open(const char *name);

#endif
