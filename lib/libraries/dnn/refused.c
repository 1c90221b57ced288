/* As common/refused.h, but with advice, which cudnnGetLastErrorString also gives. */
#include "libraries/dnn/refused.h"

#define HD_PROVIDED(name)
#define HD_REFUSED(name)                  \
    int name(void);                       \
    int name(void)                        \
    {                                     \
        return hd_dnn_refuse_call(#name); \
    }
#include "libraries/dnn/calls.def"
