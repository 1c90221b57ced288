#include "libraries/dnn/rnn_cells.h"

#include "libraries/dnn/functions.h"

#define REAL float
#define TYPED(name) name##f
#include "libraries/dnn/rnn_cells_loops.h"

#define REAL double
#define TYPED(name) name
#include "libraries/dnn/rnn_cells_loops.h"

const hd_rnn_loops *hd_rnn_loops_for(const hd_rnn_network *network)
{
    static const hd_rnn_loops floats = {forwardf, backwardf, addf},
                              doubles = {forward, backward, add};
    return network->real == CUDA_R_64F ? &doubles : &floats;
}
