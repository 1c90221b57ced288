// Cooperative groups. reduce, the scans and memcpy_async have headers under cooperative_groups/.
#ifndef _COOPERATIVE_GROUPS_H_
#define _COOPERATIVE_GROUPS_H_

#if (defined(__CUDA__) && defined(__clang__)) || defined(__HEDDLE_FREESTANDING__)
#include <cuda_runtime.h>

#include <heddle/groups/block.h>
#include <heddle/groups/cluster.h>
#include <heddle/groups/coalesced.h>
#include <heddle/groups/grid.h>
#include <heddle/groups/partition.h>
#include <heddle/groups/tile.h>
#endif

#endif
