dnn_operands = tests/libraries/dnn/operands.c tests/libraries/dnn/operands.h
dnn_tensor_suites = tests/libraries/dnn/convolutions tests/libraries/dnn/tensors
tests_libraries_dnn_convolutions_SOURCES = tests/libraries/dnn/convolutions.c $(dnn_operands)
tests_libraries_dnn_convolutions_LDADD = $(libcudnn) $(library_suite_ldadd)
tests_libraries_dnn_tensors_SOURCES = tests/libraries/dnn/tensors.c $(dnn_operands)
tests_libraries_dnn_tensors_LDADD = $(libcudnn) $(library_suite_ldadd)
check_PROGRAMS += $(dnn_tensor_suites)
TESTS += $(dnn_tensor_suites) tests/libraries/dnn/tools.sh
EXTRA_DIST += tests/libraries/dnn/gradients.c tests/libraries/dnn/tools.sh

dnn_approximate = tests/libraries/dnn/approximate.c tests/libraries/dnn/approximate.h $(dnn_operands)
dnn_layer_suites = tests/libraries/dnn/activations tests/libraries/dnn/batch_norm \
	tests/libraries/dnn/ctc tests/libraries/dnn/rnn tests/libraries/dnn/sampling
tests_libraries_dnn_activations_SOURCES = tests/libraries/dnn/activations.c $(dnn_approximate)
tests_libraries_dnn_activations_LDADD = $(libcudnn) $(library_suite_ldadd)
tests_libraries_dnn_batch_norm_SOURCES = tests/libraries/dnn/batch_norm.c $(dnn_approximate)
tests_libraries_dnn_batch_norm_LDADD = $(libcudnn) $(library_suite_ldadd)
tests_libraries_dnn_ctc_SOURCES = tests/libraries/dnn/ctc.c $(dnn_approximate)
tests_libraries_dnn_ctc_LDADD = $(libcudnn) $(library_suite_ldadd)
tests_libraries_dnn_rnn_SOURCES = tests/libraries/dnn/rnn.c $(dnn_approximate)
tests_libraries_dnn_rnn_LDADD = $(libcudnn) $(library_suite_ldadd)
tests_libraries_dnn_sampling_SOURCES = tests/libraries/dnn/sampling.c $(dnn_approximate)
tests_libraries_dnn_sampling_LDADD = $(libcudnn) $(library_suite_ldadd)
check_PROGRAMS += $(dnn_layer_suites)
TESTS += $(dnn_layer_suites)
