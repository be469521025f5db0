# Without DSPC_FUZZ these only replay inputs, and the tests do that.
function(dspc_fuzzer name source)
  add_executable(${name} ${source} Support.cpp)
  target_link_libraries(${name} PRIVATE ${ARGN} dspcMachines)
  target_link_options(${name} PRIVATE -fsanitize=fuzzer)
  set_target_properties(${name} PROPERTIES
                        RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/fuzzers)
endfunction()

dspc_fuzzer(fuzz-annotations Annotations.cpp dspcWcet)
dspc_fuzzer(fuzz-elf Elf.cpp dspcIsa)
dspc_fuzzer(fuzz-machine Machine.cpp)
dspc_fuzzer(fuzz-ops Ops.cpp dspcDsp dspcSpec)
dspc_fuzzer(fuzz-pragmas Pragmas.cpp dspcFrontend)
