add_executable(dspc dspc.cpp)
# Loading MLIR's shared library would add half to the time of a small compile.
# Only lld finds symbols in archives that come first.
file(GLOB mlirArchives ${LLVM_LIBRARY_DIR}/libMLIR[A-Z]*.a)
set_target_properties(dspc PROPERTIES DSPC_HOLDS_MLIR ON)
target_link_libraries(dspc PRIVATE ${mlirArchives})
target_link_options(dspc PRIVATE -fuse-ld=lld
                    LINKER:--gc-sections,--discard-all)
add_subdirectory(driver)
add_subdirectory(link)
add_subdirectory(report)
target_link_libraries(dspc PRIVATE dspcFlow dspcFrontend dspcIsa dspcPipeline
                      dspcRiscv dspcSpecialize)
target_compile_definitions(dspc PRIVATE
  DSPC_CLANG_PATH="${LLVM_TOOLS_BINARY_DIR}/clang"
  DSPC_LIBGCC_PATH="${DSPC_LIBGCC_PATH}"
  DSPC_PICOLIBC_PATH="${DSPC_PICOLIBC_PATH}"
  DSPC_VERSION="${PROJECT_VERSION}")

add_executable(dspc-opt dspc-opt.cpp TextPasses.cpp)
target_link_libraries(dspc-opt PRIVATE dspcPipeline dspcRiscv dspcSpecialize)

add_executable(dspc-lsp-server dspc-lsp-server.cpp)
target_link_libraries(dspc-lsp-server PRIVATE dspcPipeline)

dspc_library(dspcToolSupport SOURCES Help.cpp MlirFile.cpp Output.cpp
             LINKS dspcMachines)
target_compile_definitions(dspcToolSupport PRIVATE DSPC_VERSION="${PROJECT_VERSION}")
foreach(tool dspc dspc-hazards dspc-lsp-server dspc-opt dspc-sim dspc-wcet)
  target_link_libraries(${tool} PRIVATE dspcToolSupport)
endforeach()
