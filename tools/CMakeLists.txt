dspc_library(dspcPipeline MLIR
  SOURCES Map.cpp NestRunner.cpp Optimize.cpp Pipeline.cpp
  LINKS dspcConversions dspcMap dspcRecover dspcSchedule dspcWiden)

add_executable(dspc dspc.cpp Compile.cpp Driver.cpp Extension.cpp Flags.cpp
               Jobs.cpp PollyLoops.cpp Prerequisites.cpp ScopReport.cpp
               VerifyRuntime.cpp
               machine/Dependency.cpp
               machine/BackEnd.cpp machine/Embed.cpp machine/InputObject.cpp
               machine/Inputs.cpp machine/Link.cpp machine/LinkerScript.cpp
               machine/Liveness.cpp machine/NamedSections.cpp
               machine/Objects.cpp machine/Placement.cpp
               machine/Runtime.cpp machine/SourceRemarks.cpp
               machine/StackDepth.cpp machine/Target.cpp
               machine/WholeProgram.cpp machine/Workshop.cpp)
add_subdirectory(report)
target_link_libraries(dspc PRIVATE dspcFlow dspcFrontend dspcIsa dspcPipeline
                      dspcRiscv dspcSpecialize)
target_compile_definitions(dspc PRIVATE
  DSPC_CLANG_PATH="${LLVM_TOOLS_BINARY_DIR}/clang"
  DSPC_LIBGCC_PATH="${DSPC_LIBGCC_PATH}"
  DSPC_PICOLIBC_PATH="${DSPC_PICOLIBC_PATH}"
  DSPC_VERSION="${PROJECT_VERSION}")

add_executable(dspc-opt dspc-opt.cpp machine/TextPasses.cpp)
target_link_libraries(dspc-opt PRIVATE dspcPipeline dspcRiscv dspcSpecialize)

add_executable(dspc-lsp-server dspc-lsp-server.cpp)
target_link_libraries(dspc-lsp-server PRIVATE dspcPipeline)

dspc_library(dspcToolSupport SOURCES Help.cpp Output.cpp)
target_compile_definitions(dspcToolSupport PRIVATE DSPC_VERSION="${PROJECT_VERSION}")
foreach(tool dspc dspc-hazards dspc-lsp-server dspc-opt dspc-sim dspc-wcet)
  target_link_libraries(${tool} PRIVATE dspcToolSupport)
endforeach()
