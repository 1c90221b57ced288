/* Batch normalization. Each column of the tables is a *feature*, with statistics of its own. */
#ifndef HD_LIBRARIES_DNN_BATCH_NORM_H
#define HD_LIBRARIES_DNN_BATCH_NORM_H

#include "libraries/dnn/activation.h"
#include "libraries/dnn/table.h"

typedef enum hd_norm_pass { HD_NORM_INFERENCE, HD_NORM_TRAINING, HD_NORM_BACKWARD } hd_norm_pass;

/* What has a value for each feature. */
typedef enum hd_norm_parameter {
    HD_NORM_SCALE,
    HD_NORM_BIAS,
    HD_NORM_RUNNING_MEAN,
    HD_NORM_RUNNING_VARIANCE,
    HD_NORM_SAVED_MEAN,
    HD_NORM_SAVED_INVERSE, /* of the deviation */
    HD_NORM_SCALE_GRADIENT,
    HD_NORM_BIAS_GRADIENT,
    HD_NORM_PARAMETERS
} hd_norm_parameter;

/* What a call does without has a null address. */
typedef struct hd_batch_norm {
    hd_norm_pass pass;
    hd_dnn_table x, out; /* which is y or dx */
    hd_dnn_table z;      /* added before the activation; going backward, its gradient */
    hd_dnn_table dy, y;  /* y is needed only to go back through an activation */
    hd_dnn_activation activation;
    hd_dnn_table parameter_layout; /* one row */
    const void *parameters[HD_NORM_PARAMETERS];
    hd_dnn_blend blend, parameter_blend;
    double epsilon;
} hd_batch_norm;

cudnnStatus_t hd_batch_norm_launch(const hd_dnn_caller *caller, const hd_batch_norm *norm);

#endif
