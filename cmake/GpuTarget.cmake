set(TEPHRA_OLDEST_ARCHITECTURE 75)

# Reads GPU_TARGET.
#
#   tephra_read_gpu_target(<text> <architectures variable> <flags variable>)
#
# An entry of the text is sm_NN, a family name, or compute_MM:sm_NN, which compiles the code written
# for MM into machine code for NN. The architectures, in the form of CMAKE_CUDA_ARCHITECTURES, ask
# for machine code for each entry, and PTX for the newest so that later cards can run it. That form
# cannot express compute_MM:sm_NN, so those entries become nvcc flags.
function(tephra_read_gpu_target text architectures_variable flags_variable)
  set(oldest ${TEPHRA_OLDEST_ARCHITECTURE})
  set(family_turing sm_75)
  set(family_ampere sm_80 sm_86)
  set(family_ada sm_89)
  set(family_hopper sm_90)
  set(family_blackwell sm_100 sm_120)
  string(CONCAT forms "Give a list of sm_NN (sm_${oldest} or later), compute_MM:sm_NN (MM <= NN), "
    "Turing, Ampere, Ada, Hopper or Blackwell; or auto alone.")

  string(REGEX MATCHALL "[^ \t,;]+" words "${text}")
  if(words STREQUAL "")
    message(FATAL_ERROR "GPU_TARGET is empty. ${forms}")
  endif()
  set(entries "")
  foreach(word IN LISTS words)
    string(TOLOWER "${word}" lower)
    if(DEFINED "family_${lower}")
      list(APPEND entries ${family_${lower}})
    else()
      list(APPEND entries "${word}")
    endif()
  endforeach()

  set(architectures "")
  set(flags "")
  set(newest 0)
  foreach(entry IN LISTS entries)
    if(entry MATCHES "^sm_([1-9][0-9]+)$")
      set(source ${CMAKE_MATCH_1})
      set(machine ${CMAKE_MATCH_1})
    elseif(entry MATCHES "^compute_([1-9][0-9]+):sm_([1-9][0-9]+)$")
      set(source ${CMAKE_MATCH_1})
      set(machine ${CMAKE_MATCH_2})
    else()
      message(FATAL_ERROR "GPU_TARGET: cannot understand \"${entry}\". ${forms}")
    endif()
    if(source LESS oldest)
      message(FATAL_ERROR "GPU_TARGET: \"${entry}\" is too old. ${forms}")
    elseif(source GREATER machine)
      message(FATAL_ERROR "GPU_TARGET: \"${entry}\" is the wrong way round. ${forms}")
    elseif(source EQUAL machine)
      list(APPEND architectures ${machine}-real)
    else()
      list(APPEND flags "--generate-code=arch=compute_${source},code=sm_${machine}")
    endif()
    if(source GREATER newest)
      set(newest ${source})
    endif()
  endforeach()

  list(REMOVE_DUPLICATES architectures)
  list(SORT architectures COMPARE NATURAL)
  # A bare number asks for both machine code and PTX.
  list(TRANSFORM architectures REPLACE "^${newest}-real$" ${newest})
  if(NOT newest IN_LIST architectures)
    list(APPEND architectures ${newest}-virtual)
  endif()
  set(${architectures_variable} "${architectures}" PARENT_SCOPE)
  set(${flags_variable} "${flags}" PARENT_SCOPE)
endfunction()

# Chooses the entries that GPU_TARGET=auto stands for.
#
#   tephra_choose_gpu_target(<cards> <known> <variable>)
#
# The cards are nvidia-smi's compute capabilities, a line each, and `known` lists the NN of each
# sm_NN that nvcc has. Each entry takes minutes to compile, so the cards at hand are preferred.
function(tephra_choose_gpu_target cards known variable)
  string(REGEX MATCHALL "[^\r\n]+" cards "${cards}")
  list(TRANSFORM cards REPLACE "[. ]" "")
  list(REMOVE_DUPLICATES cards)
  set(entries "")
  foreach(card IN LISTS cards)
    if(NOT card IN_LIST known)
      set(entries "")
      break()
    elseif(card GREATER_EQUAL TEPHRA_OLDEST_ARCHITECTURE)
      list(APPEND entries sm_${card})
    endif()
  endforeach()
  if(NOT entries)
    # sm_80 code runs on every 8.x card, and later cards compile the sm_90 PTX.
    set(entries sm_75 sm_80 sm_90)
  endif()
  list(JOIN entries " " entries)
  set(${variable} "${entries}" PARENT_SCOPE)
endfunction()
