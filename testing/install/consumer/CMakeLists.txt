# A user's project, built against an installed copy.
cmake_minimum_required(VERSION 3.22)
project(Consumer LANGUAGES C)

find_package(magma 2.9 CONFIG REQUIRED)
add_executable(consumer "${example}")
target_link_libraries(consumer PRIVATE magma::magma)
