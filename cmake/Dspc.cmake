# Parsing MLIR's headers takes most of a file's compile time, so all code that
# uses them shares one precompiled header.
add_library(dspcPrecompiled OBJECT ${PROJECT_SOURCE_DIR}/cmake/Precompiled.cpp)
target_precompile_headers(dspcPrecompiled PRIVATE
  <isl/isl-noexceptions.h>
  <mlir/Dialect/Affine/IR/AffineOps.h>
  <mlir/Dialect/Arith/IR/Arith.h>
  <mlir/Dialect/LLVMIR/LLVMDialect.h>
  <mlir/Dialect/SCF/IR/SCF.h>
  <mlir/IR/Builders.h>
  <mlir/IR/IRMapping.h>
  <mlir/Pass/Pass.h>)

# dspc_library(NAME [MLIR] SOURCES ... [LINKS ...]); MLIR selects that header.
function(dspc_library name)
  cmake_parse_arguments(ARG "MLIR" "" "SOURCES;LINKS" ${ARGN})
  add_library(${name} STATIC ${ARG_SOURCES})
  target_link_libraries(${name} PUBLIC ${ARG_LINKS} LLVM)
  if(ARG_MLIR)
    target_link_libraries(${name} PUBLIC
      $<$<NOT:$<BOOL:$<TARGET_PROPERTY:DSPC_HOLDS_MLIR>>>:MLIR>)
    target_precompile_headers(${name} REUSE_FROM dspcPrecompiled)
  endif()
endfunction()

# dspc_tablegen(TARGET INPUT OUTPUT FLAGS...) generates OUTPUT for TARGET, under
# generated/ at the path that INPUT has in the source tree.
function(dspc_tablegen target input output)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR
             BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  set(path ${PROJECT_BINARY_DIR}/generated/${folder}/${output})
  cmake_path(GET path PARENT_PATH parent)
  file(MAKE_DIRECTORY ${parent})
  add_custom_command(OUTPUT ${path}
    COMMAND ${LLVM_TOOLS_BINARY_DIR}/mlir-tblgen ${ARGN} --write-if-changed
            -I ${LLVM_INCLUDE_DIRS} ${CMAKE_CURRENT_SOURCE_DIR}/${input}
            -o ${path}
    DEPENDS ${input})
  target_sources(${target} PRIVATE ${path})
endfunction()

# dspc_embed(OUTPUT GLOB...) writes OUTPUT, under generated/ as above, with a
# C++ initializer {"name", "text"} for each file that a glob matches.
function(dspc_embed output)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR
             BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE folder)
  file(GLOB names CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${ARGN})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${names})
  set(entries "")
  foreach(name ${names})
    file(READ ${name} text)
    string(APPEND entries "{\"${name}\", R\"dspc(${text})dspc\"},\n")
  endforeach()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/${folder}/${output}
       CONTENT "@entries@" @ONLY)
endfunction()
