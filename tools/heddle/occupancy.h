/* Occupancy in words and in JSON, for heddle occupancy and heddle profile. */
#ifndef HD_TOOLS_OCCUPANCY_H
#define HD_TOOLS_OCCUPANCY_H

#include "model/occupancy.h"

#include <jansson.h>

json_t *hd_occupancy_json(const hd_model *model, const hd_block_needs *needs);

/* These take what hd_occupancy_json made. The caller frees the text. */
char *hd_occupancy_limits(const json_t *occupancy);
/* The least change that would fit another block, or null if there is none. */
char *hd_occupancy_advice(const json_t *occupancy);
/* Returns the model. */
const hd_model *hd_occupancy_needs(const json_t *occupancy, hd_block_needs *needs);

#endif
