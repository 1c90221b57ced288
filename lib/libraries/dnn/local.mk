dnn_sources = \
	lib/libraries/dnn/about.c \
	lib/libraries/dnn/call.c \
	lib/libraries/dnn/call.h \
	lib/libraries/dnn/calls.def \
	lib/libraries/dnn/descriptors.c \
	lib/libraries/dnn/refused.c \
	lib/libraries/dnn/refused.h \
	lib/libraries/dnn/tensor.c \
	lib/libraries/dnn/tensor.h

dnn_sources += \
	lib/libraries/dnn/activation.c \
	lib/libraries/dnn/activation.h \
	lib/libraries/dnn/batch_norm.c \
	lib/libraries/dnn/batch_norm.h \
	lib/libraries/dnn/batch_norm_calls.c \
	lib/libraries/dnn/ctc.c \
	lib/libraries/dnn/ctc.h \
	lib/libraries/dnn/ctc_calls.c \
	lib/libraries/dnn/dropout.c \
	lib/libraries/dnn/dropout.h \
	lib/libraries/dnn/functions.h \
	lib/libraries/dnn/lrn.c \
	lib/libraries/dnn/pooling.c \
	lib/libraries/dnn/pooling.h \
	lib/libraries/dnn/pooling_calls.c \
	lib/libraries/dnn/rnn_calls.c \
	lib/libraries/dnn/rnn_cells.c \
	lib/libraries/dnn/rnn_cells.h \
	lib/libraries/dnn/rnn_cells_loops.h \
	lib/libraries/dnn/rnn_descriptors.c \
	lib/libraries/dnn/rnn_job.h \
	lib/libraries/dnn/rnn_memory.c \
	lib/libraries/dnn/rnn_network.c \
	lib/libraries/dnn/rnn_network.h \
	lib/libraries/dnn/rnn_passes.c \
	lib/libraries/dnn/rnn_recurrence.c \
	lib/libraries/dnn/rnn_transfer.c \
	lib/libraries/dnn/sampler.c \
	lib/libraries/dnn/softmax.c \
	lib/libraries/dnn/table.c \
	lib/libraries/dnn/table.h \
	lib/libraries/dnn/transformer.c \
	lib/libraries/dnn/transformer.h

# Convolutions, and arithmetic on whole tensors.
dnn_sources += \
	lib/libraries/dnn/algorithms.c \
	lib/libraries/dnn/combine.c \
	lib/libraries/dnn/convolution.c \
	lib/libraries/dnn/convolution.h \
	lib/libraries/dnn/convolution_calls.c \
	lib/libraries/dnn/convolve.c \
	lib/libraries/dnn/filter_gradient.c \
	lib/libraries/dnn/reduce.c \
	lib/libraries/dnn/tile_loops.h \
	lib/libraries/dnn/tiles.c \
	lib/libraries/dnn/tiles.h \
	lib/libraries/dnn/weights.c \
	lib/libraries/dnn/weights.h \
	lib/libraries/dnn/window.c \
	lib/libraries/dnn/window.h

libcudnn = stage/lib/heddle/libcudnn.so.9

libraries += stage/lib/heddle/libcudnn.so.9
stage_lib_heddle_libcudnn_so_9_SOURCES = $(dnn_sources)
stage_lib_heddle_libcudnn_so_9_LDFLAGS = $(library_ldflags)
stage_lib_heddle_libcudnn_so_9_LDADD = $(library_ldadd) $(libalgebra) $(SLEEF_LIBS)
