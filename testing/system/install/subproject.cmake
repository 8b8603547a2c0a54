# Configures a project that gets Tephra with FetchContent from a git URL. `make check-threads`
# compiles and runs that project, which saves a build of the library.
cmake_minimum_required(VERSION 3.22)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

# A repository of the sources as they are now, which need not be committed or in git at all.
set(origin "${scratch}/origin")
foreach(part CMakeLists.txt LICENSE benchmarks cmake examples include magmablas src testing)
  file(COPY "${source}/${part}" DESTINATION "${origin}")
endforeach()
# Keeps the user's hooks and signing, and a repository that is running this from a hook, out of it.
set(ENV{GIT_CONFIG_GLOBAL} /dev/null)
foreach(variable GIT_DIR GIT_INDEX_FILE GIT_WORK_TREE CMAKE_BUILD_TYPE CMAKE_EXPORT_COMPILE_COMMANDS)
  unset(ENV{${variable}})
endforeach()
set(git git -C "${origin}" -c user.name=test -c user.email=test@example.invalid)
run(${git} init --quiet --initial-branch=main)
run(${git} add .)
run(${git} commit --quiet --message=Sources)

set(folder "${scratch}/build")
string(REPLACE ";" ":" search_path "${search_path}")
set(ENV{CMAKE_PREFIX_PATH} "${search_path}:$ENV{CMAKE_PREFIX_PATH}")
run("${CMAKE_COMMAND}" -S "${scratch}/parent" -B "${folder}" -G "${generator}" "-Durl=file://${origin}"
  "-DCMAKE_C_COMPILER=${C_compiler}" "-DCMAKE_CXX_COMPILER=${CXX_compiler}"
  -DMAGMA_ENABLE_CUDA=OFF "-DMAGMA_ILP64=${ilp64}")
file(READ "${folder}/excluded" excluded)
if(NOT excluded STREQUAL "1 1")
  message(FATAL_ERROR "The project did not ask for libmagma.a or magma_machine_display")
endif()

run("${CMAKE_COMMAND}" --install "${folder}" --prefix "${scratch}/installed")
set(tephra "${folder}/_deps/tephra-build")
foreach(extra "${tephra}/examples" "${tephra}/testing" "${tephra}/benchmarks"
    "${folder}/compile_commands.json" "${folder}/CPackConfig.cmake" "${scratch}/installed")
  if(EXISTS "${extra}")
    message(FATAL_ERROR "The project did not ask for ${extra}")
  endif()
endforeach()

file(REMOVE_RECURSE "${scratch}")
