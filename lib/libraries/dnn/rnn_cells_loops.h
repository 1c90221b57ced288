/* Included by rnn_cells.c for each REAL. TYPED gives a function's name for that type. */

#define EACH_UNIT _Pragma("omp simd") for (int64_t i = 0; i < count; i++)

HD_INLINE REAL TYPED(clip)(REAL x, REAL least, REAL most, bool keeps_nans)
{
    const REAL number = TYPED(hd_choose)(keeps_nans, x, TYPED(hd_choose)(x == x, x, least));
    return TYPED(hd_choose)(number < least, least, TYPED(hd_choose)(number > most, most, number));
}

/* A loop for each gate keeps fewer values alive than one for all. */
HD_FOR_EACH_LEVEL
static void TYPED(forward)(const hd_rnn_network *network, const hd_rnn_cell *cell)
{
    const int64_t count = cell->count, hidden = network->hidden;
    const REAL *const of_input = cell->biases[HD_RNN_INPUT],
                      *const of_state = cell->biases[HD_RNN_RECURRENT],
                      *const previous = cell->previous;
    REAL *const gates = cell->gates, *const extra = cell->extra, *const c = cell->c,
                *const h = cell->h;
    for (int64_t gate = 0; gate < network->gates; gate++) {
        REAL *const values = gates + gate * hidden;
        const REAL *const a = of_input + gate * hidden, *const b = of_state + gate * hidden;
        if (network->mode == CUDNN_RNN_RELU) {
            EACH_UNIT
            {
                const REAL sum = values[i] + (a[i] + b[i]);
                values[i] = TYPED(hd_choose)(sum < 0, 0, sum);
            }
        } else if (network->mode == CUDNN_GRU && gate == 2) {
            EACH_UNIT
            {
                extra[i] += b[i];
                values[i] = TYPED(hd_tanh)(values[i] + a[i] + gates[i] * extra[i]);
            }
        } else if (network->mode == CUDNN_RNN_TANH || gate == 2) {
            EACH_UNIT values[i] = TYPED(hd_tanh)(values[i] + (a[i] + b[i]));
        } else {
            EACH_UNIT values[i] = TYPED(hd_sigmoid)(values[i] + (a[i] + b[i]));
        }
    }
    if (network->mode == CUDNN_LSTM) {
        const REAL least = (REAL)network->clip.least, most = (REAL)network->clip.most;
        const bool keeps_nans = network->clip.keeps_nans;
        EACH_UNIT
        {
            extra[i] = c[i];
            c[i] = TYPED(clip)(gates[hidden + i] * c[i] + gates[i] * gates[2 * hidden + i], least,
                               most, keeps_nans);
            h[i] = gates[3 * hidden + i] * TYPED(hd_tanh)(c[i]);
        }
    } else if (network->mode == CUDNN_GRU) {
        EACH_UNIT h[i] =
            (1 - gates[hidden + i]) * gates[2 * hidden + i] + gates[hidden + i] * previous[i];
    } else {
        memcpy(h, gates, (size_t)count * sizeof *h);
    }
}

HD_FOR_EACH_LEVEL
static void TYPED(backward)(const hd_rnn_network *network, const hd_rnn_cell *cell)
{
    const int64_t count = cell->count, hidden = network->hidden;
    const REAL *const gates = cell->gates, *const extra = cell->extra,
                      *const previous = cell->previous;
    REAL *const of_input = cell->gradients[HD_RNN_INPUT],
                *const of_state = cell->gradients[HD_RNN_RECURRENT], *const dc = cell->c,
                *const dh = cell->h;
    const REAL least = (REAL)network->clip.least, most = (REAL)network->clip.most;
    const bool keeps_nans = network->clip.keeps_nans;
    switch (network->mode) {
    case CUDNN_RNN_RELU: EACH_UNIT of_input[i] = TYPED(hd_choose)(gates[i] <= 0, 0, dh[i]); break;
    case CUDNN_RNN_TANH: EACH_UNIT of_input[i] = dh[i] * (1 - gates[i] * gates[i]); break;
    case CUDNN_LSTM:
        EACH_UNIT
        {
            const REAL in = gates[i], forget = gates[hidden + i], candidate = gates[2 * hidden + i],
                       out = gates[3 * hidden + i];
            const REAL c = forget * extra[i] + in * candidate,
                       squashed = TYPED(hd_tanh)(TYPED(clip)(c, least, most, keeps_nans));
            const REAL unclipped = dc[i] + dh[i] * out * (1 - squashed * squashed);
            const REAL of_c =
                TYPED(hd_choose)(c < least, 0, TYPED(hd_choose)(c > most, 0, unclipped));
            of_input[i] = of_c * candidate * in * (1 - in);
            of_input[hidden + i] = of_c * extra[i] * forget * (1 - forget);
            of_input[2 * hidden + i] = of_c * in * (1 - candidate * candidate);
            of_input[3 * hidden + i] = dh[i] * squashed * out * (1 - out);
            dc[i] = of_c * forget;
        }
        break;
    case CUDNN_GRU:
        EACH_UNIT
        {
            const REAL reset = gates[i], update = gates[hidden + i],
                       candidate = gates[2 * hidden + i];
            const REAL of_candidate = dh[i] * (1 - update) * (1 - candidate * candidate);
            of_input[i] = of_state[i] = of_candidate * extra[i] * reset * (1 - reset);
            of_input[hidden + i] = of_state[hidden + i] =
                dh[i] * (previous[i] - candidate) * update * (1 - update);
            of_input[2 * hidden + i] = of_candidate;
            of_state[2 * hidden + i] = of_candidate * reset;
            dh[i] *= update;
        }
        return;
    }
    memset(dh, 0, (size_t)count * sizeof *dh);
}

HD_FOR_EACH_LEVEL
static void TYPED(add)(void *to, const void *from, int64_t count)
{
    EACH_UNIT((REAL *)to)[i] += ((const REAL *)from)[i];
}

#undef EACH_UNIT
#undef REAL
#undef TYPED
