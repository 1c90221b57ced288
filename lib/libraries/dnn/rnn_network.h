/* A recurrent network as its descriptors give it, and where its weights lie.
 *
 * A *lane* is one direction of one layer, which cuDNN calls a pseudo-layer. Each lane has up to
 * three matrices, by rows, and two biases. All the lanes' matrices come first and then all their
 * biases, with no gaps. That is cuDNN's order, which some frameworks assume without asking. */
#ifndef HD_LIBRARIES_DNN_RNN_NETWORK_H
#define HD_LIBRARIES_DNN_RNN_NETWORK_H

#include "libraries/dnn/dropout.h"
#include "libraries/dnn/tensor.h"

typedef struct hd_rnn_clip {
    double least, most; /* of an LSTM's cell; infinite if there is no clipping */
    bool keeps_nans;
} hd_rnn_clip;

typedef struct hd_rnn_network {
    cudnnRNNMode_t mode;
    cudaDataType type, real; /* of the program's data, and of the arithmetic */
    int64_t layers, directions, gates;
    int64_t inputs, hidden, outputs; /* an LSTM with fewer outputs projects */
    bool skips_input, has_bias[2];
    hd_rnn_clip clip;
    hd_dropout dropout;
} hd_rnn_network;

/* The first two also number a lane's biases. */
typedef enum hd_rnn_matrix { HD_RNN_INPUT, HD_RNN_RECURRENT, HD_RNN_PROJECTION } hd_rnn_matrix;

/* In elements. Weights that the network lacks have no rows. */
typedef struct hd_rnn_weights {
    int64_t offset, rows, columns;
    int64_t stride; /* to those of the layer's other direction */
} hd_rnn_weights;

hd_rnn_weights hd_rnn_find_matrix(const hd_rnn_network *network, int64_t lane, hd_rnn_matrix which);
hd_rnn_weights hd_rnn_find_bias(const hd_rnn_network *network, int64_t lane, hd_rnn_matrix which);
int64_t hd_rnn_weight_count(const hd_rnn_network *network);

/* How many inputs a layer has. With `layers`, it is how many outputs the last one has. */
static inline int64_t hd_rnn_width(const hd_rnn_network *network, int64_t layer)
{
    return layer ? network->directions * network->outputs : network->inputs;
}

static inline bool hd_rnn_projects(const hd_rnn_network *network)
{
    return network->outputs < network->hidden;
}

/* The program's x or y, or their gradients. */
typedef struct hd_rnn_data {
    char *address;
    cudaDataType type;
    cudnnRNNDataLayout_t layout;
    int64_t longest, batch, width;
    int64_t rows; /* the sum of the lengths */
    char padding[sizeof(double)];
} hd_rnn_data;

/* In rnn_descriptors.c. The lengths belong to the descriptor. */
cudnnStatus_t hd_rnn_describe(const char *name, cudnnRNNDescriptor_t rnnDesc,
                              hd_rnn_network *network);
cudnnStatus_t hd_rnn_describe_data(const char *name, cudnnRNNDataDescriptor_t descriptor,
                                   hd_rnn_data *data, const int **lengths);

#endif
