heddlelib_PROGRAMS += stage/lib/heddle/libnvidia-ml.so.1
stage_lib_heddle_libnvidia_ml_so_1_SOURCES = lib/nvml/nvml.c
stage_lib_heddle_libnvidia_ml_so_1_LDFLAGS = $(shared_ldflags) -Wl,-soname,libnvidia-ml.so.1
stage_lib_heddle_libnvidia_ml_so_1_LDADD = $(libheddle)
