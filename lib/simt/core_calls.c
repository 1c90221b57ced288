#include "simt/core_calls.h"

hd_core_calls hd_core;
