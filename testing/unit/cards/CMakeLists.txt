# What depends on the cards and on CUDA's contexts: on a mock of several cards, and on a real one.
if(NOT MAGMA_ENABLE_CUDA)
  return()
endif()

tephra_test(real_card SOURCES real_card_test.cpp USES tephra_catalogue Threads::Threads
  PER_BACKEND)
target_include_directories(test_real_card PRIVATE "${PROJECT_SOURCE_DIR}/testing")

add_library(cuda_mock SHARED mock/contexts.cpp mock/handles.cpp mock/launches.cpp mock/memory.cpp)
target_include_directories(cuda_mock SYSTEM PUBLIC ${CUDAToolkit_INCLUDE_DIRS})
set_target_properties(cuda_mock PROPERTIES POSITION_INDEPENDENT_CODE ON)

# The mock is linked first, so that the loader prefers its functions to CUDA's.
tephra_test(cards SOURCES contexts_test.cpp refusals_test.cpp several_cards_test.cpp
  USES cuda_mock magma Threads::Threads)
target_include_directories(test_cards PRIVATE "${PROJECT_SOURCE_DIR}/testing")
tephra_test(cards_stand_in SOURCES stand_in_test.cpp USES cuda_mock magma_lapack tephra_headers)

# A function that the mock lacks must not reach a real card.
set_property(TEST cards cards_stand_in APPEND PROPERTY ENVIRONMENT "CUDA_VISIBLE_DEVICES=")
