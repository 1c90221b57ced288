/* Connectionist temporal classification (Graves and others, 2006). Label 0 is the blank. */
#ifndef HD_LIBRARIES_DNN_CTC_H
#define HD_LIBRARIES_DNN_CTC_H

#include "libraries/dnn/tensor.h"

typedef struct hd_ctc {
    hd_dnn_tensor inputs, gradients; /* time, batch, alphabet; the second may have no address */
    hd_dnn_tensor costs;
    const int *labels, *label_lengths, *input_lengths;
    bool are_on_host;
    bool takes_softmax, skips_unaligned;
} hd_ctc;

/* It checks the labels and lengths too: at once if they are on the host. */
cudnnStatus_t hd_ctc_launch(const hd_dnn_caller *caller, const hd_ctc *ctc);

#endif
