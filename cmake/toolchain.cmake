# Builds a CMake project for a machine, with the dspc that this file came with:
#
#   cmake -B build --toolchain PREFIX/share/cmake/dspc/toolchain.cmake -DDSPC_MACHINE=quad-dsp
#
# DSPC_MACHINE is a shipped machine or a file. ctest runs programs in dspc-sim.

if(NOT DSPC_MACHINE)
  message(FATAL_ERROR "Set DSPC_MACHINE to a machine file, or to a name from dspc --list-machines.")
endif()
# Compiles run in other folders. Like a toolchain file, it is first sought in the build's.
foreach(_dspc_base "${CMAKE_BINARY_DIR}" "${CMAKE_SOURCE_DIR}")
  get_filename_component(_dspc_path "${DSPC_MACHINE}" ABSOLUTE BASE_DIR "${_dspc_base}")
  if(EXISTS "${_dspc_path}" AND NOT IS_DIRECTORY "${_dspc_path}")
    set(DSPC_MACHINE "${_dspc_path}")
  endif()
endforeach()
list(APPEND CMAKE_TRY_COMPILE_PLATFORM_VARIABLES DSPC_MACHINE)

# CMake reads a compiler's arguments only once.
if(DSPC_FIRST_MACHINE AND NOT DSPC_FIRST_MACHINE STREQUAL DSPC_MACHINE)
  message(FATAL_ERROR "This folder builds for ${DSPC_FIRST_MACHINE}. "
    "For ${DSPC_MACHINE}, use another or pass --fresh.")
endif()

get_filename_component(_dspc_bin "${CMAKE_CURRENT_LIST_DIR}/../../../bin" ABSOLUTE)
execute_process(COMMAND "${_dspc_bin}/dspc" "--machine=${DSPC_MACHINE}" --print-linker-script
  OUTPUT_QUIET ERROR_VARIABLE _dspc_error RESULT_VARIABLE _dspc_status)
if(NOT _dspc_status EQUAL 0)
  message(FATAL_ERROR "${_dspc_bin}/dspc has failed: ${_dspc_status}\n ${_dspc_error}")
endif()
set(DSPC_FIRST_MACHINE "${DSPC_MACHINE}" CACHE INTERNAL "")

set(CMAKE_SYSTEM_NAME Generic-ELF)
set(CMAKE_SYSTEM_PROCESSOR riscv)
# As a part of the compiler's name, the flag survives a project's own CMAKE_C_FLAGS.
set(CMAKE_C_COMPILER "${_dspc_bin}/dspc" "--machine=${DSPC_MACHINE}")
set(CMAKE_ASM_COMPILER "${_dspc_bin}/dspc" "--machine=${DSPC_MACHINE}")
set(CMAKE_CROSSCOMPILING_EMULATOR "${_dspc_bin}/dspc-sim" "--machine=${DSPC_MACHINE}")
set(dspc_DIR "${CMAKE_CURRENT_LIST_DIR}" CACHE PATH "The folder of dspcConfig.cmake")

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
