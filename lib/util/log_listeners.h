/* Functions that are told of each error and warning, whatever HEDDLE_LOG says. Like logging, none
 * of this takes a lock or allocates. */
#ifndef HD_UTIL_LOG_LISTENERS_H
#define HD_UTIL_LOG_LISTENERS_H

#include "util/base.h"

/* `level` is 0 for an error and 1 for a warning, as in CUlogLevel. */
typedef void hd_log_listener(void *data, unsigned level, char *message, size_t length);

/* Returns a handle, or null if there are too many. */
void *hd_log_listen(hd_log_listener *function, void *data);

/* Waits for its calls on other threads to end. False if `handle` is not a listener's. */
bool hd_log_stop_listening(const void *handle);

void hd_log_tell_listeners(unsigned level, char *message, size_t length);

#endif
