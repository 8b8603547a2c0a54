# Prints what GPU_TARGET=${text} asks of nvcc.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../../../cmake/GpuTarget.cmake")

tephra_read_gpu_target("${text}" architectures flags)
string(REPLACE ";" " " answer "<${architectures}> <${flags}>")
message("${answer}")
