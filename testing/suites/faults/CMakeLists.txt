# The library's own objects are linked in, so that the linker can put wrappers around what they
# call. The library itself has no hook.
tephra_test(faults PER_BACKEND SHARDS 3
  SOURCES host_faults.cpp injection.cpp sparse_test.cpp sweep_test.cpp $<TARGET_OBJECTS:tephra_api>
    $<TARGET_OBJECTS:magma_sparse>
  USES tephra_test_cases tephra_api tephra_backend_host tephra_matrix_market)

set(start_thread _ZNSt6thread15_M_start_threadESt10unique_ptrINS_6_StateESt14default_deleteIS1_EEPFvvE)
set_source_files_properties(host_faults.cpp PROPERTIES
  COMPILE_DEFINITIONS "TEPHRA_START_THREAD=\"${start_thread}\"" SKIP_PRECOMPILE_HEADERS ON)
set(wrapped posix_memalign free _Znwm ${start_thread} _ZNSt6thread4joinEv)

if(MAGMA_ENABLE_CUDA)
  target_sources(test_faults PRIVATE cuda_faults.cpp)
  foreach(name Malloc HostAlloc Free FreeHost StreamCreate StreamCreateWithPriority StreamDestroy
      EventCreateWithFlags EventDestroy MemcpyAsync Memcpy2DAsync MemsetAsync LaunchKernelExC
      EventRecord StreamWaitEvent StreamSynchronize EventSynchronize StreamQuery InitDevice
      PointerGetAttributes MemPoolCreate MemPoolSetAttribute MemPoolDestroy MallocFromPoolAsync
      FreeAsync)
    list(APPEND wrapped cuda${name})
  endforeach()
  foreach(name Create Destroy Sgemm Dgemm Cgemm Zgemm Ssyrk Dsyrk Cherk Zherk Strmm Dtrmm Ctrmm Ztrmm
      Sscal Dscal Csscal Zdscal Dgemv Zgemv Dsymv Zhemv Dsymm Zhemm)
    list(APPEND wrapped cublas${name}_v2)
  endforeach()
  list(APPEND wrapped cublasGemmEx)
endif()
list(TRANSFORM wrapped PREPEND "LINKER:--wrap=")
target_link_options(test_faults PRIVATE ${wrapped})
