cmake_minimum_required(VERSION 3.25)
project(dspc VERSION 0.1.0 LANGUAGES C CXX)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

set(DSPC_LLVM_PREFIX /usr/lib/llvm-22 CACHE PATH
    "Where LLVM, MLIR, Clang and Polly 22 are installed")
set(DSPC_PICOLIBC_PATH /usr/lib/picolibc/riscv64-unknown-elf CACHE PATH
    "Where picolibc for RISC-V is installed")
set(DSPC_LIBGCC_PATH /usr/lib/gcc/riscv64-unknown-elf CACHE PATH
    "The folder with a subfolder for each version of gcc for bare-metal RISC-V")
include(cmake/Prerequisites.cmake)

# The isl headers are Polly's; libLLVM exports that isl.
include_directories(SYSTEM ${LLVM_INCLUDE_DIRS} ${LLVM_INCLUDE_DIRS}/polly)
include_directories(${PROJECT_SOURCE_DIR})
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/generated)
add_compile_options(-Wall -Wextra -Wno-unused-parameter -Wno-deprecated-declarations -fno-exceptions)

option(DSPC_FUZZ "Instrument all code for libFuzzer and the sanitizers" OFF)
if(DSPC_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link,address,undefined -fno-sanitize=vptr
                      -fno-sanitize-recover=all)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/Dspc.cmake)

add_subdirectory(machines)
add_subdirectory(dialects)
add_subdirectory(support)
add_subdirectory(passes)
add_subdirectory(conversions)
add_subdirectory(runtime)
add_subdirectory(timing)
add_subdirectory(tools)
add_subdirectory(test)

add_custom_target(reference
  COMMAND ${CMAKE_COMMAND} -DLLVM_PREFIX=${LLVM_INSTALL_PREFIX}
          -DOUTPUT=${PROJECT_SOURCE_DIR}/docs/reference
          -P ${PROJECT_SOURCE_DIR}/cmake/Reference.cmake)

include(cmake/Install.cmake)
include(cmake/Package.cmake)

option(DSPC_PYTHON "Build the Python package; needs nanobind" OFF)
if(DSPC_PYTHON)
  add_subdirectory(python)
endif()
