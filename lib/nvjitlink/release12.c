#include "nvjitlink/link.h"

const hd_jitlink_release hd_jitlink_this_release = {12, 9};
