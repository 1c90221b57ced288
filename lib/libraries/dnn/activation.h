/* Activation functions, for their own calls and for the layers that end in one. */
#ifndef HD_LIBRARIES_DNN_ACTIVATION_H
#define HD_LIBRARIES_DNN_ACTIVATION_H

#include "libraries/dnn/call.h"

typedef struct hd_dnn_activation {
    cudnnActivationMode_t mode;
    cudnnNanPropagation_t nans;
    double coefficient, swish_beta;
} hd_dnn_activation;

/* Copies what a descriptor says. */
cudnnStatus_t hd_dnn_describe_activation(const char *name,
                                         cudnnActivationDescriptor_t activationDesc,
                                         hd_dnn_activation *activation);

void hd_dnn_activate(const hd_dnn_activation *activation, double *values, int64_t count);

/* Turns the gradients of the results `y` into those of the arguments `x`. */
void hd_dnn_activate_backward(const hd_dnn_activation *activation, const double *x, const double *y,
                              double *gradients, int64_t count);

#endif
