/* The descriptors of recurrent networks and of their data. */
#include "libraries/dnn/rnn_network.h"

#include "util/alloc.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Within these, no count of elements overflows, and OpenBLAS can take every matrix. */
enum { WIDEST = 1 << 24 };
static const double most_elements = 0x1p44;

typedef struct rnn_descriptor {
    hd_object object;
    hd_rnn_network network; /* with no layers until it is set */
    cudnnRNNAlgo_t algo;
    cudnnRNNBiasMode_t biasMode;
    cudnnDataType_t dataType, mathPrec;
    cudnnMathType_t mathType;
    cudnnDropoutDescriptor_t dropoutDesc;
    uint32_t auxFlags;
    cudnnRNNClipMode_t clipMode;
    hd_rnn_clip clip;
} rnn_descriptor;

static const hd_object_type rnn_type = {.destroy = hd_handle_free};

HD_DNN_DESCRIPTOR(RNN, rnn_descriptor, rnn_type)

cudnnStatus_t cudnnSetRNNDescriptor_v8(cudnnRNNDescriptor_t rnnDesc, cudnnRNNAlgo_t algo,
                                       cudnnRNNMode_t cellMode, cudnnRNNBiasMode_t biasMode,
                                       cudnnDirectionMode_t dirMode, cudnnRNNInputMode_t inputMode,
                                       cudnnDataType_t dataType, cudnnDataType_t mathPrec,
                                       cudnnMathType_t mathType, int32_t inputSize,
                                       int32_t hiddenSize, int32_t projSize, int32_t numLayers,
                                       cudnnDropoutDescriptor_t dropoutDesc, uint32_t auxFlags)
{
    const char *name = __func__;
    rnn_descriptor *found;
    HD_DNN_FIND(found, rnnDesc, rnn_type);
    HD_DNN_NEED(algo < CUDNN_RNN_ALGO_COUNT && cellMode <= CUDNN_GRU &&
                biasMode <= CUDNN_RNN_SINGLE_REC_BIAS);
    HD_DNN_NEED(dirMode <= CUDNN_BIDIRECTIONAL && inputMode <= CUDNN_SKIP_INPUT &&
                mathType <= CUDNN_FMA_MATH);
    HD_DNN_NEED(inputSize > 0 && hiddenSize > 0 && numLayers > 0);
    HD_DNN_NEED(cellMode != CUDNN_LSTM || (projSize > 0 && projSize <= hiddenSize));
    HD_DNN_NEED(inputMode != CUDNN_SKIP_INPUT || inputSize == hiddenSize);
    HD_DNN_NEED(mathPrec == dataType ||
                (mathPrec == CUDNN_DATA_FLOAT && dataType != CUDNN_DATA_DOUBLE));
    if (cellMode != CUDNN_LSTM && projSize > 0 && projSize != hiddenSize)
        return hd_dnn_refuse(name, "a projection in anything but an LSTM");
    if (inputSize > WIDEST || hiddenSize > WIDEST ||
        ((double)numLayers * hiddenSize + inputSize) * hiddenSize > most_elements)
        return hd_dnn_refuse(name, "so large a network");
    hd_rnn_network network = {
        .mode = cellMode,
        .real = dataType == CUDNN_DATA_DOUBLE ? CUDA_R_64F : CUDA_R_32F,
        .layers = numLayers,
        .directions = dirMode == CUDNN_BIDIRECTIONAL ? 2 : 1,
        .gates = cellMode == CUDNN_LSTM  ? 4
                 : cellMode == CUDNN_GRU ? 3
                                         : 1,
        .inputs = inputSize,
        .hidden = hiddenSize,
        .outputs = cellMode == CUDNN_LSTM ? projSize : hiddenSize,
        .skips_input = inputMode == CUDNN_SKIP_INPUT,
        .has_bias = {biasMode == CUDNN_RNN_DOUBLE_BIAS || biasMode == CUDNN_RNN_SINGLE_INP_BIAS,
                     biasMode == CUDNN_RNN_DOUBLE_BIAS || biasMode == CUDNN_RNN_SINGLE_REC_BIAS},
    };
    HD_DNN_TRY(hd_dnn_type_of(name, dataType, &network.type));
    if (dropoutDesc && !hd_dropout_find(dropoutDesc, &network.dropout))
        return hd_dnn_reject(name, "a dropoutDesc that has been created");
    found->network = network;
    found->algo = algo;
    found->biasMode = biasMode;
    found->dataType = dataType;
    found->mathPrec = mathPrec;
    found->mathType = mathType;
    found->dropoutDesc = dropoutDesc;
    found->auxFlags = auxFlags;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_rnn_describe(const char *name, cudnnRNNDescriptor_t rnnDesc,
                              hd_rnn_network *network)
{
    const rnn_descriptor *found;
    HD_DNN_FIND(found, rnnDesc, rnn_type);
    *network = found->network;
    network->clip = found->clipMode == CUDNN_RNN_CLIP_MINMAX
                        ? found->clip
                        : (hd_rnn_clip){-INFINITY, INFINITY, true};
    /* The program may have changed that descriptor since, or destroyed it. */
    hd_dropout_find(found->dropoutDesc, &network->dropout);
    return network->layers ? CUDNN_STATUS_SUCCESS
                           : hd_dnn_reject(name, "an rnnDesc that has been set");
}

cudnnStatus_t cudnnGetRNNDescriptor_v8(cudnnRNNDescriptor_t rnnDesc, cudnnRNNAlgo_t *algo,
                                       cudnnRNNMode_t *cellMode, cudnnRNNBiasMode_t *biasMode,
                                       cudnnDirectionMode_t *dirMode,
                                       cudnnRNNInputMode_t *inputMode, cudnnDataType_t *dataType,
                                       cudnnDataType_t *mathPrec, cudnnMathType_t *mathType,
                                       int32_t *inputSize, int32_t *hiddenSize, int32_t *projSize,
                                       int32_t *numLayers, cudnnDropoutDescriptor_t *dropoutDesc,
                                       uint32_t *auxFlags)
{
    const char *name = __func__;
    const rnn_descriptor *found;
    hd_rnn_network network;
    HD_DNN_FIND(found, rnnDesc, rnn_type);
    HD_DNN_TRY(hd_rnn_describe(name, rnnDesc, &network));
    HD_DNN_GIVE(algo, found->algo);
    HD_DNN_GIVE(cellMode, network.mode);
    HD_DNN_GIVE(biasMode, found->biasMode);
    HD_DNN_GIVE(dirMode, network.directions == 2 ? CUDNN_BIDIRECTIONAL : CUDNN_UNIDIRECTIONAL);
    HD_DNN_GIVE(inputMode, network.skips_input ? CUDNN_SKIP_INPUT : CUDNN_LINEAR_INPUT);
    HD_DNN_GIVE(dataType, found->dataType);
    HD_DNN_GIVE(mathPrec, found->mathPrec);
    HD_DNN_GIVE(mathType, found->mathType);
    HD_DNN_GIVE(inputSize, (int32_t)network.inputs);
    HD_DNN_GIVE(hiddenSize, (int32_t)network.hidden);
    HD_DNN_GIVE(projSize, (int32_t)network.outputs);
    HD_DNN_GIVE(numLayers, (int32_t)network.layers);
    HD_DNN_GIVE(dropoutDesc, found->dropoutDesc);
    HD_DNN_GIVE(auxFlags, found->auxFlags);
    return CUDNN_STATUS_SUCCESS;
}

static cudnnStatus_t set_clip(const char *name, cudnnRNNDescriptor_t rnnDesc,
                              cudnnRNNClipMode_t clipMode, cudnnNanPropagation_t clipNanOpt,
                              double lclip, double rclip)
{
    rnn_descriptor *found;
    HD_DNN_FIND(found, rnnDesc, rnn_type);
    HD_DNN_NEED(clipMode <= CUDNN_RNN_CLIP_MINMAX && clipNanOpt <= CUDNN_PROPAGATE_NAN);
    HD_DNN_NEED(clipMode == CUDNN_RNN_CLIP_NONE || lclip <= rclip);
    found->clipMode = clipMode;
    found->clip = (hd_rnn_clip){lclip, rclip, clipNanOpt == CUDNN_PROPAGATE_NAN};
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRNNSetClip_v8(cudnnRNNDescriptor_t rnnDesc, cudnnRNNClipMode_t clipMode,
                                 cudnnNanPropagation_t clipNanOpt, double lclip, double rclip)
{
    return set_clip(__func__, rnnDesc, clipMode, clipNanOpt, lclip, rclip);
}

cudnnStatus_t cudnnRNNSetClip_v9(cudnnRNNDescriptor_t rnnDesc, cudnnRNNClipMode_t clipMode,
                                 double lclip, double rclip)
{
    return set_clip(__func__, rnnDesc, clipMode, CUDNN_PROPAGATE_NAN, lclip, rclip);
}

static cudnnStatus_t get_clip(const char *name, cudnnRNNDescriptor_t rnnDesc,
                              cudnnRNNClipMode_t *clipMode, cudnnNanPropagation_t *clipNanOpt,
                              double *lclip, double *rclip)
{
    const rnn_descriptor *found;
    HD_DNN_FIND(found, rnnDesc, rnn_type);
    HD_DNN_GIVE(clipMode, found->clipMode);
    HD_DNN_GIVE(clipNanOpt, found->clip.keeps_nans ? CUDNN_PROPAGATE_NAN : CUDNN_NOT_PROPAGATE_NAN);
    HD_DNN_GIVE(lclip, found->clip.least);
    HD_DNN_GIVE(rclip, found->clip.most);
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t cudnnRNNGetClip_v8(cudnnRNNDescriptor_t rnnDesc, cudnnRNNClipMode_t *clipMode,
                                 cudnnNanPropagation_t *clipNanOpt, double *lclip, double *rclip)
{
    return get_clip(__func__, rnnDesc, clipMode, clipNanOpt, lclip, rclip);
}

cudnnStatus_t cudnnRNNGetClip_v9(cudnnRNNDescriptor_t rnnDesc, cudnnRNNClipMode_t *clipMode,
                                 double *lclip, double *rclip)
{
    return get_clip(__func__, rnnDesc, clipMode, NULL, lclip, rclip);
}

typedef struct data_descriptor {
    hd_object object;
    cudnnDataType_t dataType;
    hd_rnn_data data;
    int *lengths; /* null until it is set */
} data_descriptor;

static void destroy_data(hd_object *object)
{
    free(((data_descriptor *)object)->lengths);
    free(object);
}

static const hd_object_type data_type = {.destroy = destroy_data};

HD_DNN_DESCRIPTOR(RNNData, data_descriptor, data_type)

cudnnStatus_t cudnnSetRNNDataDescriptor(cudnnRNNDataDescriptor_t rnnDataDesc,
                                        cudnnDataType_t dataType, cudnnRNNDataLayout_t layout,
                                        int maxSeqLength, int batchSize, int vectorSize,
                                        const int *seqLengthArray, void *paddingFill)
{
    const char *name = __func__;
    data_descriptor *found;
    HD_DNN_FIND(found, rnnDataDesc, data_type);
    HD_DNN_NEED(layout <= CUDNN_RNN_DATA_LAYOUT_BATCH_MAJOR_UNPACKED && seqLengthArray);
    HD_DNN_NEED(maxSeqLength > 0 && batchSize > 0 && vectorSize > 0);
    if ((double)maxSeqLength * batchSize * vectorSize > most_elements)
        return hd_dnn_refuse(name, "data of more than 2^44 elements");
    hd_rnn_data data = {
        .layout = layout, .longest = maxSeqLength, .batch = batchSize, .width = vectorSize};
    HD_DNN_TRY(hd_dnn_type_of(name, dataType, &data.type));
    for (int i = 0; i < batchSize; i++) {
        HD_DNN_NEED(seqLengthArray[i] >= 0 && seqLengthArray[i] <= maxSeqLength);
        if (layout == CUDNN_RNN_DATA_LAYOUT_SEQ_MAJOR_PACKED && i &&
            seqLengthArray[i] > seqLengthArray[i - 1])
            return hd_dnn_reject(name, "packed sequences to go from the longest to the shortest");
        data.rows += seqLengthArray[i];
    }
    if (paddingFill)
        memcpy(data.padding, paddingFill, hd_element_bytes(data.type));
    int *const lengths = hd_calloc((size_t)batchSize, sizeof *lengths);
    if (!lengths)
        return CUDNN_STATUS_ALLOC_FAILED;
    free(found->lengths);
    found->lengths = memcpy(lengths, seqLengthArray, (size_t)batchSize * sizeof *lengths);
    found->dataType = dataType;
    found->data = data;
    return CUDNN_STATUS_SUCCESS;
}

cudnnStatus_t hd_rnn_describe_data(const char *name, cudnnRNNDataDescriptor_t descriptor,
                                   hd_rnn_data *data, const int **lengths)
{
    const data_descriptor *found;
    HD_DNN_FIND(found, descriptor, data_type);
    *data = found->data;
    *lengths = found->lengths;
    return *lengths ? CUDNN_STATUS_SUCCESS
                    : hd_dnn_reject(name, "data descriptors that have been set");
}

cudnnStatus_t cudnnGetRNNDataDescriptor(cudnnRNNDataDescriptor_t rnnDataDesc,
                                        cudnnDataType_t *dataType, cudnnRNNDataLayout_t *layout,
                                        int *maxSeqLength, int *batchSize, int *vectorSize,
                                        int arrayLengthRequested, int *seqLengthArray,
                                        void *paddingFill)
{
    const char *name = __func__;
    const data_descriptor *found;
    HD_DNN_FIND(found, rnnDataDesc, data_type);
    HD_DNN_NEED(arrayLengthRequested == 0 || (arrayLengthRequested > 0 && seqLengthArray));
    HD_DNN_GIVE(dataType, found->dataType);
    HD_DNN_GIVE(layout, found->data.layout);
    HD_DNN_GIVE(maxSeqLength, (int)found->data.longest);
    HD_DNN_GIVE(batchSize, (int)found->data.batch);
    HD_DNN_GIVE(vectorSize, (int)found->data.width);
    for (int i = 0; i < HD_MIN(arrayLengthRequested, found->data.batch); i++)
        seqLengthArray[i] = found->lengths[i];
    if (paddingFill)
        memcpy(paddingFill, found->data.padding, hd_element_bytes(found->data.type));
    return CUDNN_STATUS_SUCCESS;
}
