# An ordinary CUDA project, which knows nothing of Heddle.
cmake_minimum_required(VERSION 3.18)
project(ordinary LANGUAGES C CXX)
set(CMAKE_CUDA_ARCHITECTURES 60-real 75-real 90-real)
enable_language(CUDA)
find_package(CUDAToolkit REQUIRED)

add_library(scale STATIC scale.cu)
add_executable(app main.cu)
target_link_libraries(app scale)
set_target_properties(scale app PROPERTIES CUDA_SEPARABLE_COMPILATION ON)

add_executable(query query.c)
target_link_libraries(query CUDA::cudart_static CUDA::cuda_driver)
