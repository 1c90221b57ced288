dnn_sources = \
	lib/libraries/dnn/about.c \
	lib/libraries/dnn/call.c \
	lib/libraries/dnn/call.h \
	lib/libraries/dnn/calls.def \
	lib/libraries/dnn/descriptors.c \
	lib/libraries/dnn/refused.c \
	lib/libraries/dnn/tensor.c \
	lib/libraries/dnn/tensor.h

libcudnn = stage/lib/heddle/libcudnn.so.9

libraries += stage/lib/heddle/libcudnn.so.9
stage_lib_heddle_libcudnn_so_9_SOURCES = $(dnn_sources)
stage_lib_heddle_libcudnn_so_9_LDFLAGS = $(library_ldflags)
stage_lib_heddle_libcudnn_so_9_LDADD = $(library_ldadd) $(libalgebra) $(SLEEF_LIBS)
