/* It is apart from call.h since refused.c must not see cudnn.h. */
#ifndef HD_LIBRARIES_DNN_REFUSED_H
#define HD_LIBRARIES_DNN_REFUSED_H

/* Logs once that the whole call is not supported, and returns CUDNN_STATUS_NOT_SUPPORTED. */
int hd_dnn_refuse_call(const char *name);

#endif
