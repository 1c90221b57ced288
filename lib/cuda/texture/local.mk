cuda_sources += lib/cuda/texture/array.c lib/cuda/texture/object.c lib/cuda/texture/reference.c
