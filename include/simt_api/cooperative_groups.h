#include <simt_api/asc_simt.h>

#include <cooperative_groups.h>
