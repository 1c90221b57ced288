/* The arithmetic of some units of one row, apart from its matrix products. */
#ifndef HD_LIBRARIES_DNN_RNN_CELLS_H
#define HD_LIBRARIES_DNN_RNN_CELLS_H

#include "libraries/dnn/rnn_network.h"

/* Each points to the first of `count` units. Those with several gates have one every `hidden`: an
 * LSTM's input, forget, candidate and output, or a GRU's reset, update and candidate. The names are
 * those of hd_rnn_record. */
typedef struct hd_rnn_cell {
    int64_t count;
    void *gates, *extra;
    const void *previous;
    void *c; /* the slot's state, or its gradient; updated in place */
    /* Going forward, the result. Going backward, its gradient, which is replaced by as much of the
     * previous state's as does not come through the recurrent matrix. */
    void *h;
    const void *biases[2];
    void *gradients[2];
} hd_rnn_cell;

typedef struct hd_rnn_loops {
    /* `gates` holds the products, and is left with the gates' values. */
    void (*forward)(const hd_rnn_network *network, const hd_rnn_cell *cell);
    void (*backward)(const hd_rnn_network *network, const hd_rnn_cell *cell);
    void (*add)(void *to, const void *from, int64_t count);
} hd_rnn_loops;

const hd_rnn_loops *hd_rnn_loops_for(const hd_rnn_network *network);

#endif
