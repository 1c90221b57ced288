/* Where the host program was when it made a call. The tool turns this into a source line. */
#ifndef HD_SIM_STACK_H
#define HD_SIM_STACK_H

#include <jansson.h>
#include <stdbool.h>

/* Lasts as long as the process, and is the same for equal stacks. */
typedef struct hd_sim_stack hd_sim_stack;

/* The calling thread's frames outside Heddle's libraries, or null if it has none. */
const hd_sim_stack *hd_sim_capture_stack(void);

/* The same from a signal handler, starting at the interrupted instruction `pc`. Null if Heddle
 * itself was running. */
const hd_sim_stack *hd_sim_capture_interrupted(const void *pc);

/* An array of [object's path, address in it], innermost first; null for null. */
json_t *hd_sim_stack_json(const hd_sim_stack *stack);

#endif
