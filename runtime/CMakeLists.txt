dspc_embed(Files.inc *.c *.h)
dspc_embed(Host.inc profile.c verify.c)

# Most compiles for x86-64 need these, so they are compiled ahead of them.
foreach(name Level Race)
  string(TOLOWER ${name} stem)
  set(bitcode ${CMAKE_CURRENT_BINARY_DIR}/${stem}.bc)
  execute_process(
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/clang --target=x86_64-linux-gnu -O2 -fPIC
            -mgeneral-regs-only -emit-llvm -c -xc - -o ${bitcode}
    INPUT_FILE ${CMAKE_CURRENT_SOURCE_DIR}/${stem}.c COMMAND_ERROR_IS_FATAL ANY)
  file(READ ${bitcode} bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes ${bytes})
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/runtime/${name}.inc
       CONTENT "@bytes@" @ONLY)
endforeach()
