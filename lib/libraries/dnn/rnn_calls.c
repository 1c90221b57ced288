/* The calls on a recurrent network. As in cuDNN 9, the lengths come from the data's descriptors,
 * and devSeqLengths is not read. */
#include "libraries/dnn/rnn_job.h"

#include <string.h>

static size_t bytes_of_weights(const hd_rnn_network *network)
{
    return (size_t)hd_rnn_weight_count(network) * hd_element_bytes(network->type);
}

/* Every algorithm is the same one here, and has nothing to build. */
cudnnStatus_t cudnnBuildRNNDynamic(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                   int miniBatch)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(miniBatch > 0);
    hd_rnn_network network;
    return hd_rnn_describe(name, rnnDesc, &network);
}

cudnnStatus_t cudnnGetRNNWeightSpaceSize(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                         size_t *weightSpaceSize)
{
    HD_DNN_ENTER(handle);
    HD_DNN_NEED(weightSpaceSize);
    hd_rnn_network network;
    HD_DNN_TRY(hd_rnn_describe(name, rnnDesc, &network));
    *weightSpaceSize = bytes_of_weights(&network);
    return CUDNN_STATUS_SUCCESS;
}

/* One gate's rows. Weights that the network lacks get a null address and no dimensions. */
static cudnnStatus_t give_weights(const char *name, cudnnRNNDescriptor_t rnnDesc,
                                  const hd_rnn_network *network, const void *weightSpace,
                                  hd_rnn_weights place, int64_t gate, int64_t gates,
                                  cudnnTensorDescriptor_t descriptor, void **address)
{
    const int64_t rows = place.rows / gates, offset = (place.offset + gate * rows * place.columns) *
                                                      (int64_t)hd_element_bytes(network->type);
    /* Programs pass a null weightSpace to learn the offsets. */
    HD_DNN_GIVE(address, rows ? (void *)((uintptr_t)weightSpace + (uintptr_t)offset) : NULL);
    if (!descriptor)
        return CUDNN_STATUS_SUCCESS;
    if (!rows)
        return hd_dnn_clear_descriptor(name, descriptor);
    cudnnDataType_t dataType;
    HD_DNN_TRY(cudnnGetRNNDescriptor_v8(rnnDesc, NULL, NULL, NULL, NULL, NULL, &dataType, NULL,
                                        NULL, NULL, NULL, NULL, NULL, NULL, NULL));
    return cudnnSetTensorNdDescriptorEx(descriptor, CUDNN_TENSOR_NCHW, dataType, 3,
                                        (int[]){1, (int)rows, (int)place.columns});
}

cudnnStatus_t cudnnGetRNNWeightParams(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                      int32_t pseudoLayer, size_t weightSpaceSize,
                                      const void *weightSpace, int32_t linLayerID,
                                      cudnnTensorDescriptor_t mDesc, void **mAddr,
                                      cudnnTensorDescriptor_t bDesc, void **bAddr)
{
    HD_DNN_ENTER(handle);
    hd_rnn_network network;
    HD_DNN_TRY(hd_rnn_describe(name, rnnDesc, &network));
    if (pseudoLayer < 0 || pseudoLayer >= network.layers * network.directions || linLayerID < 0 ||
        linLayerID >= 2 * network.gates + (network.mode == CUDNN_LSTM))
        return hd_dnn_reject(name, "a pseudoLayer and a linLayerID that the network has");
    if (weightSpaceSize < bytes_of_weights(&network))
        return hd_dnn_reject(name, "the weightSpaceSize that cudnnGetRNNWeightSpaceSize gives");
    const hd_rnn_matrix which = (hd_rnn_matrix)(linLayerID / network.gates);
    const bool is_projection = which == HD_RNN_PROJECTION;
    const int64_t gate = linLayerID % network.gates, gates = is_projection ? 1 : network.gates;
    HD_DNN_TRY(give_weights(name, rnnDesc, &network, weightSpace,
                            hd_rnn_find_matrix(&network, pseudoLayer, which), gate, gates, mDesc,
                            mAddr));
    return give_weights(name, rnnDesc, &network, weightSpace,
                        is_projection ? (hd_rnn_weights){0}
                                      : hd_rnn_find_bias(&network, pseudoLayer, which),
                        gate, gates, bDesc, bAddr);
}

/* Sets the network, and x as `in`. */
static cudnnStatus_t describe(const char *name, cudnnRNNDescriptor_t rnnDesc,
                              cudnnRNNDataDescriptor_t xDesc, hd_rnn_job *job, const int **lengths)
{
    const hd_rnn_network *network = &job->network;
    HD_DNN_TRY(hd_rnn_describe(name, rnnDesc, &job->network));
    HD_DNN_TRY(hd_rnn_describe_data(name, xDesc, &job->in, lengths));
    if (job->in.type != network->type || job->in.width != network->inputs)
        return hd_dnn_reject(name, "an xDesc with the network's dataType and inputSize");
    if ((double)(job->in.longest * job->in.batch) * (double)network->layers *
            (double)network->hidden >
        0x1p44)
        return hd_dnn_refuse(name, "so much data for so large a network");
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t choose_pass(const char *name, cudnnForwardMode_t fwdMode, hd_rnn_job *job)
{
    HD_DNN_NEED(fwdMode <= CUDNN_FWD_MODE_TRAINING);
    job->pass = fwdMode == CUDNN_FWD_MODE_TRAINING ? HD_RNN_TRAINING : HD_RNN_INFERENCE;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnGetRNNTempSpaceSizes(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                        cudnnForwardMode_t fwdMode, cudnnRNNDataDescriptor_t xDesc,
                                        size_t *workSpaceSize, size_t *reserveSpaceSize)
{
    HD_DNN_ENTER(handle);
    hd_rnn_job job = {0};
    const int *lengths;
    HD_DNN_TRY(choose_pass(name, fwdMode, &job));
    HD_DNN_TRY(describe(name, rnnDesc, xDesc, &job, &lengths));
    /* Programs ask once, with their longest sequences, and then pass other lengths. */
    job.in.rows = job.in.longest * job.in.batch;
    const hd_rnn_sizes sizes = hd_rnn_measure(&job);
    /* They also infer with the workspace that they got for training. */
    job.pass = HD_RNN_INFERENCE;
    const size_t to_infer = hd_rnn_measure(&job).workspace;
    HD_DNN_GIVE(workSpaceSize, HD_MAX(sizes.workspace, to_infer));
    HD_DNN_GIVE(reserveSpaceSize, sizes.reserve);
    return CUDNN_STATUS_SUCCESS;
}

/* Adds y as `out`, and the three spaces. */
static cudnnStatus_t prepare(const char *name, cudnnRNNDescriptor_t rnnDesc,
                             cudnnRNNDataDescriptor_t xDesc, cudnnRNNDataDescriptor_t yDesc,
                             size_t weightSpaceSize, const void *weightSpace, size_t workSpaceSize,
                             void *workSpace, size_t reserveSpaceSize, void *reserveSpace,
                             hd_rnn_job *job, const int **lengths)
{
    const hd_rnn_network *network = &job->network;
    const int *y_lengths;
    HD_DNN_TRY(describe(name, rnnDesc, xDesc, job, lengths));
    HD_DNN_TRY(hd_rnn_describe_data(name, yDesc, &job->out, &y_lengths));
    if (job->out.type != network->type || job->out.width != hd_rnn_width(network, network->layers))
        return hd_dnn_reject(
            name, "a yDesc with the network's dataType, and projSize for each direction");
    if (job->out.batch != job->in.batch ||
        memcmp(*lengths, y_lengths, (size_t)job->in.batch * sizeof(int)) != 0)
        return hd_dnn_reject(name, "the same lengths in xDesc and yDesc");
    const hd_rnn_sizes sizes = hd_rnn_measure(job);
    if (!weightSpace || weightSpaceSize < bytes_of_weights(network))
        return hd_dnn_reject(name,
                             "a weightSpace of the size that cudnnGetRNNWeightSpaceSize gives");
    if (job->pass != HD_RNN_BACKWARD_WEIGHTS && (!workSpace || workSpaceSize < sizes.workspace))
        return hd_dnn_reject(name, "a workSpace of the size that cudnnGetRNNTempSpaceSizes gives");
    if (sizes.reserve && (!reserveSpace || reserveSpaceSize < sizes.reserve))
        return hd_dnn_reject(name,
                             "a reserveSpace of the size that cudnnGetRNNTempSpaceSizes gives");
    job->weights = (char *)weightSpace;
    job->workspace = workSpace;
    job->reserve = reserveSpace;
    return CUDNN_STATUS_SUCCESS;
}

/* `kind` is 0 for h and 1 for c. */
static cudnnStatus_t take_states(const char *name, int kind, cudnnTensorDescriptor_t descriptor,
                                 const void *first, void *last, hd_rnn_job *job)
{
    const hd_rnn_network *network = &job->network;
    if ((!first && !last) || (kind && network->mode != CUDNN_LSTM))
        return CUDNN_STATUS_SUCCESS;
    const int64_t sizes[CUDNN_DIM_MAX] = {network->layers * network->directions,
                                          job->in.batch,
                                          kind ? network->hidden : network->outputs,
                                          1,
                                          1,
                                          1,
                                          1,
                                          1};
    hd_dnn_tensor states;
    HD_DNN_TRY(hd_dnn_describe(name, descriptor, &states));
    bool fits = states.type == network->type;
    for (int axis = 0; axis < CUDNN_DIM_MAX; axis++)
        fits &= states.size[axis] == sizes[axis] &&
                (sizes[axis] == 1 ||
                 states.stride[axis] == hd_dnn_count(&states, axis + 1, CUDNN_DIM_MAX));
    if (!fits)
        return hd_dnn_reject(name,
                             kind ? "a packed cDesc of pseudo-layers by batchSize by hiddenSize"
                                  : "a packed hDesc of pseudo-layers by batchSize by projSize");
    job->first_states[kind] = (char *)first;
    job->last_states[kind] = last;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRNNForward(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                              cudnnForwardMode_t fwdMode, const int32_t *devSeqLengths,
                              cudnnRNNDataDescriptor_t xDesc, const void *x,
                              cudnnRNNDataDescriptor_t yDesc, void *y,
                              cudnnTensorDescriptor_t hDesc, const void *hx, void *hy,
                              cudnnTensorDescriptor_t cDesc, const void *cx, void *cy,
                              size_t weightSpaceSize, const void *weightSpace, size_t workSpaceSize,
                              void *workSpace, size_t reserveSpaceSize, void *reserveSpace)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(devSeqLengths);
    HD_DNN_NEED(x && y);
    hd_rnn_job job = {0};
    const int *lengths;
    HD_DNN_TRY(choose_pass(name, fwdMode, &job));
    HD_DNN_TRY(prepare(name, rnnDesc, xDesc, yDesc, weightSpaceSize, weightSpace, workSpaceSize,
                       workSpace, reserveSpaceSize, reserveSpace, &job, &lengths));
    HD_DNN_TRY(take_states(name, 0, hDesc, hx, hy, &job));
    HD_DNN_TRY(take_states(name, 1, cDesc, cx, cy, &job));
    if (job.pass == HD_RNN_TRAINING && job.network.layers > 1 &&
        job.network.dropout.probability > 0 && !job.network.dropout.states)
        return hd_dnn_reject(name, "a dropoutDesc that has states");
    job.in.address = (char *)x;
    job.out.address = y;
    return hd_rnn_launch(&caller, &job, lengths);
}

/* The reserve holds all that the backward calls need of the forward one's inputs and outputs. */

cudnnStatus_t cudnnRNNBackwardData_v8(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                      const int32_t *devSeqLengths, cudnnRNNDataDescriptor_t yDesc,
                                      const void *y, const void *dy, cudnnRNNDataDescriptor_t xDesc,
                                      void *dx, cudnnTensorDescriptor_t hDesc, const void *hx,
                                      const void *dhy, void *dhx, cudnnTensorDescriptor_t cDesc,
                                      const void *cx, const void *dcy, void *dcx,
                                      size_t weightSpaceSize, const void *weightSpace,
                                      size_t workSpaceSize, void *workSpace,
                                      size_t reserveSpaceSize, void *reserveSpace)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(devSeqLengths, hx, cx);
    HD_DNN_NEED(y && dy && dx);
    hd_rnn_job job = {.pass = HD_RNN_BACKWARD_DATA};
    const int *lengths;
    HD_DNN_TRY(prepare(name, rnnDesc, xDesc, yDesc, weightSpaceSize, weightSpace, workSpaceSize,
                       workSpace, reserveSpaceSize, reserveSpace, &job, &lengths));
    HD_DNN_TRY(take_states(name, 0, hDesc, dhy, dhx, &job));
    HD_DNN_TRY(take_states(name, 1, cDesc, dcy, dcx, &job));
    const hd_rnn_data of_x = job.in;
    job.in = job.out;
    job.out = of_x;
    job.in.address = (char *)dy;
    job.out.address = dx;
    return hd_rnn_launch(&caller, &job, lengths);
}

cudnnStatus_t cudnnRNNBackwardWeights_v8(cudnnHandle_t handle, cudnnRNNDescriptor_t rnnDesc,
                                         cudnnWgradMode_t addGrad, const int32_t *devSeqLengths,
                                         cudnnRNNDataDescriptor_t xDesc, const void *x,
                                         cudnnTensorDescriptor_t hDesc, const void *hx,
                                         cudnnRNNDataDescriptor_t yDesc, const void *y,
                                         size_t weightSpaceSize, void *dweightSpace,
                                         size_t workSpaceSize, void *workSpace,
                                         size_t reserveSpaceSize, void *reserveSpace)
{
    HD_DNN_ENTER(handle);
    HD_DNN_UNUSED(devSeqLengths, hDesc, hx);
    HD_DNN_NEED(x && y && addGrad <= CUDNN_WGRAD_MODE_SET);
    hd_rnn_job job = {HD_RNN_BACKWARD_WEIGHTS, .adds_to_weights = addGrad == CUDNN_WGRAD_MODE_ADD};
    const int *lengths;
    HD_DNN_TRY(prepare(name, rnnDesc, xDesc, yDesc, weightSpaceSize, dweightSpace, workSpaceSize,
                       workSpace, reserveSpaceSize, reserveSpace, &job, &lengths));
    return hd_rnn_launch(&caller, &job, lengths);
}
