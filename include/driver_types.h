/* The types and constants of the runtime API. */
#ifndef __DRIVER_TYPES_H__
#define __DRIVER_TYPES_H__

#ifndef __HEDDLE_FREESTANDING__
#include <limits.h>
#endif

#include "heddle/runtime/array_types.h"
#include "heddle/runtime/device_types.h"
#include "heddle/runtime/errors.h"
#include "heddle/runtime/graph_types.h"
#include "heddle/runtime/interop_types.h"
#include "heddle/runtime/launch_types.h"
#include "heddle/runtime/memory_types.h"

#endif
