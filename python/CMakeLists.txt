# The Python package. In the build tree it is build/python/dspc, with links to
# the sources; in a wheel it is the install component `python`.

find_package(Python 3.11 QUIET COMPONENTS Interpreter Development.Module)
pkg_check_modules(FFI QUIET IMPORTED_TARGET libffi)
if(NOT Python_FOUND OR NOT FFI_FOUND)
  message(FATAL_ERROR "dspc's Python package needs Python 3.11 or later with its "
    "headers, and libffi. On Debian 12:\n  apt-get install python3-dev libffi-dev")
endif()
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
  OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE
  COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

dspc_library(dspcQueries MLIR
  SOURCES native/Modules.cpp native/Nests.cpp native/Timing.cpp
  LINKS dspcPipeline dspcSim dspcWcet)

# nanobind reports errors as exceptions. They never pass through LLVM.
add_compile_options(-fexceptions)
nanobind_add_module(_native NB_SUPPRESS_WARNINGS native/Native.cpp)
target_link_libraries(_native PRIVATE dspcQueries)
nanobind_add_module(_call NB_SUPPRESS_WARNINGS NOMINSIZE native/Call.cpp)
target_link_libraries(_call PRIVATE PkgConfig::FFI)
add_library(dspcSignatures MODULE native/Signatures.cpp)
target_link_libraries(dspcSignatures PRIVATE clang-cpp LLVM)

set(package ${CMAKE_CURRENT_BINARY_DIR}/dspc)
set(modules _native _call dspcSignatures)
set_target_properties(${modules} PROPERTIES
  LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH ${LLVM_LIBRARY_DIR})
add_custom_target(dspc-python DEPENDS ${modules} dspc dspc-sim)

file(MAKE_DIRECTORY ${package})
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY} ${package}/bin SYMBOLIC)
file(GLOB sources CONFIGURE_DEPENDS dspc/*.py dspc/*.pyi dspc/py.typed)
foreach(source ${sources})
  cmake_path(GET source FILENAME name)
  file(CREATE_LINK ${source} ${package}/${name} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS ${modules} DESTINATION dspc COMPONENT python)
  dspc_install_tools(dspc python)
  install(DIRECTORY notebooks DESTINATION dspc COMPONENT python
          FILES_MATCHING PATTERN *.ipynb)
  install(DIRECTORY ../runtime/ DESTINATION dspc/include/dspc COMPONENT python
          FILES_MATCHING PATTERN *.h)
endif()
