# The public headers. Those ending in .in are stamped into the build tree, once per precision.

set(MAGMA_HAVE_CUDA ${MAGMA_ENABLE_CUDA})
set(TEPHRA_ILP64 ${MAGMA_ILP64})
configure_file(magma_config.h.in magma_config.h @ONLY)
file(GLOB headers CONFIGURE_DEPENDS *.h)
list(APPEND headers "${CMAKE_CURRENT_BINARY_DIR}/magma_config.h")

# In a template, @x@ is the precision's letter, @scalar@ and @real@ its types, and @ptr@ the stem of
# its device pointers' names. @or@, @sy@ and @xreal@ spell LAPACK's names: orgqr or ungqr, syrk or
# herk, dnrm2 or dznrm2. @r@ is the letter of @real@, and @f@ the suffix of its literals. @kind@ is
# real or complex, and @is_complex@ is 0 or 1. The X in a template's name becomes the letter.
# @rwork@, @plain_rwork@ (which has no length) and @lrwmin@ are parameters that only complex
# routines have. @rwork_names@, @plain_rwork_name@ and @lrwmin_name@ name them in a comment.
# @y@ and @single_ptr@ are the letter and the stem of the same kind in single precision.
function(stamp_headers x scalar real ptr or sy xreal)
  string(TOUPPER "${x}" X)
  string(SUBSTRING "${xreal}" 0 1 r)
  string(REGEX MATCH "^f" f "${real}")
  string(COMPARE EQUAL "${sy}" he is_complex)
  string(REPLACE Double Float single_ptr "${ptr}")
  set(kind real)
  set(y s)
  if(is_complex)
    set(kind complex)
    set(y c)
    set(rwork "${real}* rwork, magma_int_t lrwork, ")
    set(plain_rwork "${real}* rwork, ")
    set(plain_rwork_name "`rwork`, ")
    set(lrwmin "magma_int_t* lrwmin, ")
    set(rwork_names "`rwork`, `lrwork`, ")
    set(lrwmin_name ", `lrwmin`")
  endif()
  foreach(template IN LISTS ARGN)
    string(REPLACE X ${x} name "${template}.h")
    configure_file("${template}.h.in" ${name} @ONLY)
    list(APPEND headers "${CMAKE_CURRENT_BINARY_DIR}/${name}")
  endforeach()
  set(headers "${headers}" PARENT_SCOPE)
endfunction()

file(GLOB templates CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" *X*.h.in)
list(TRANSFORM templates REPLACE "\\.h\\.in$" "")
list(REMOVE_ITEM templates magma_mixed_X)
set(for_real ${templates})
list(FILTER for_real EXCLUDE REGEX "_complex_")
set(for_complex ${templates})
list(FILTER for_complex EXCLUDE REGEX "_real_")
stamp_headers(s float float magmaFloat or sy s ${for_real})
stamp_headers(d double double magmaDouble or sy d ${for_real} magma_mixed_X)
stamp_headers(c magmaFloatComplex float magmaFloatComplex un he sc ${for_complex})
stamp_headers(z magmaDoubleComplex double magmaDoubleComplex un he dz ${for_complex} magma_mixed_X)
stamp_headers(i magma_int_t "" magmaInt "" "" "" magma_copy_X magma_memory_X)

add_library(tephra_headers INTERFACE)
target_include_directories(tephra_headers INTERFACE
  "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${CMAKE_CURRENT_BINARY_DIR}>")
target_link_libraries(tephra_headers INTERFACE m)  # MAGMA_Z_ABS calls hypot
if(MAGMA_ENABLE_CUDA)
  target_link_libraries(tephra_headers INTERFACE CUDA::cudart CUDA::cublas)
endif()
set(sparse_headers ${headers})
list(FILTER sparse_headers INCLUDE REGEX "/magmasparse[^/]*$")
list(REMOVE_ITEM headers ${sparse_headers})
set_property(GLOBAL PROPERTY TEPHRA_PUBLIC_HEADERS ${headers})
set_property(GLOBAL PROPERTY TEPHRA_SPARSE_HEADERS ${sparse_headers})

# The C++ interface keeps its folder.
if(MAGMA_INSTALL)
  install(DIRECTORY magma TYPE INCLUDE)
endif()
