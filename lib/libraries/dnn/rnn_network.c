#include "libraries/dnn/rnn_network.h"

static hd_rnn_weights shape_of(const hd_rnn_network *network, int64_t layer, hd_rnn_matrix which)
{
    const int64_t all_gates = network->gates * network->hidden;
    switch (which) {
    case HD_RNN_INPUT:
        return (hd_rnn_weights){.rows = layer || !network->skips_input ? all_gates : 0,
                                .columns = hd_rnn_width(network, layer)};
    case HD_RNN_RECURRENT: return (hd_rnn_weights){.rows = all_gates, .columns = network->outputs};
    default:
        return (hd_rnn_weights){.rows = hd_rnn_projects(network) ? network->outputs : 0,
                                .columns = network->hidden};
    }
}

/* The elements of one lane's first `count` matrices. */
static int64_t size_of_matrices(const hd_rnn_network *network, int64_t layer, hd_rnn_matrix count)
{
    int64_t size = 0;
    for (hd_rnn_matrix which = 0; which < count; which++) {
        const hd_rnn_weights shape = shape_of(network, layer, which);
        size += shape.rows * shape.columns;
    }
    return size;
}

hd_rnn_weights hd_rnn_find_matrix(const hd_rnn_network *network, int64_t lane, hd_rnn_matrix which)
{
    const int64_t layer = lane / network->directions, of_first = HD_MIN(lane, network->directions);
    hd_rnn_weights found = shape_of(network, layer, which);
    found.stride = size_of_matrices(network, layer, HD_RNN_PROJECTION + 1);
    found.offset = of_first * size_of_matrices(network, 0, HD_RNN_PROJECTION + 1) +
                   (lane - of_first) * found.stride + size_of_matrices(network, layer, which);
    return found;
}

hd_rnn_weights hd_rnn_find_bias(const hd_rnn_network *network, int64_t lane, hd_rnn_matrix which)
{
    const int64_t size = network->gates * network->hidden,
                  stride = (network->has_bias[0] + network->has_bias[1]) * size;
    const int64_t first =
        hd_rnn_find_matrix(network, network->layers * network->directions, HD_RNN_INPUT).offset;
    return (hd_rnn_weights){
        first + lane * stride +
            (which == HD_RNN_RECURRENT && network->has_bias[HD_RNN_INPUT] ? size : 0),
        network->has_bias[which] ? size : 0, 1, stride};
}

int64_t hd_rnn_weight_count(const hd_rnn_network *network)
{
    return hd_rnn_find_bias(network, network->layers * network->directions, HD_RNN_INPUT).offset;
}
