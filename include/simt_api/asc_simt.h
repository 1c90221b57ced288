// Ascend's SIMT interface, which -arch=ascend makes available without this header.
#ifndef __HEDDLE_ASCEND__
#error "Ascend's headers need heddle-cc -arch=ascend"
#endif
#include <heddle/device/ascend.h>
