// Ascend's SIMT interface, which -arch=ascend makes available without this header.
#include <heddle/device/ascend.h>
