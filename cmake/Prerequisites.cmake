# Finds LLVM, MLIR and Clang. Whatever is missing is named by its Debian package
# first, since their own CMake files name only a file or a target.

# dspc_expect(LIST PATH PACKAGE) adds PACKAGE to LIST unless PATH exists.
macro(dspc_expect list path package)
  if(NOT EXISTS "${path}")
    list(APPEND ${list} ${package})
  endif()
endmacro()

set(missing "")
find_package(LLVM 22.1 QUIET CONFIG HINTS ${DSPC_LLVM_PREFIX})
if(NOT LLVM_FOUND)
  set(missing llvm-22-dev zlib1g-dev)
  set(LLVM_TOOLS_BINARY_DIR ${DSPC_LLVM_PREFIX}/bin)
  set(LLVM_INCLUDE_DIR ${DSPC_LLVM_PREFIX}/include)
  set(LLVM_LIBRARY_DIR ${DSPC_LLVM_PREFIX}/lib)
endif()
dspc_expect(missing ${LLVM_TOOLS_BINARY_DIR}/clang clang-22)
dspc_expect(missing ${LLVM_INCLUDE_DIR}/clang/Driver libclang-22-dev)
dspc_expect(missing ${LLVM_LIBRARY_DIR}/libclang-cpp.so libclang-cpp22-dev)
dspc_expect(missing ${LLVM_INCLUDE_DIR}/mlir/IR libmlir-22-dev)
dspc_expect(missing ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen mlir-22-tools)
dspc_expect(missing ${LLVM_INCLUDE_DIR}/polly/isl libpolly-22-dev)

find_package(PkgConfig QUIET)
if(PkgConfig_FOUND)
  pkg_check_modules(CLP QUIET clp)
else()
  list(APPEND missing pkgconf)
endif()
if(NOT CLP_FOUND)
  list(APPEND missing coinor-libclp-dev)
endif()

set(missing_for_machines "")
dspc_expect(missing_for_machines ${LLVM_TOOLS_BINARY_DIR}/ld.lld lld-22)
dspc_expect(missing_for_machines ${DSPC_PICOLIBC_PATH}/include picolibc-riscv64-unknown-elf)
dspc_expect(missing_for_machines ${DSPC_LIBGCC_PATH} gcc-riscv64-unknown-elf)

if(missing)
  string(JOIN " " packages ${missing} ${missing_for_machines})
  message(FATAL_ERROR "dspc needs packages that are not installed. On Debian 12:\n"
    "  apt-get install ${packages}\n"
    "For an LLVM 22 that is not in ${DSPC_LLVM_PREFIX}, set DSPC_LLVM_PREFIX.")
elseif(missing_for_machines)
  string(JOIN " " packages ${missing_for_machines})
  message(WARNING "dspc --machine needs packages that are not installed. On Debian 12:\n"
    "  apt-get install ${packages}")
endif()

find_package(MLIR REQUIRED CONFIG HINTS ${DSPC_LLVM_PREFIX})
find_package(Clang REQUIRED CONFIG HINTS ${DSPC_LLVM_PREFIX})
