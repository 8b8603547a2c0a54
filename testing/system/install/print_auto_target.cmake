# Prints what GPU_TARGET=auto becomes where nvidia-smi prints the comma-separated ${lines}.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/../../../cmake/GpuTarget.cmake")

string(REPLACE "," "\n" cards "${lines}")
tephra_choose_gpu_target("${cards}" "70;75;80;86;90" entries)
message("<${entries}>")
