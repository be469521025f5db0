# The install component `tools`. Its files find each other by relative paths, so
# the layout is fixed and the prefix can move.

include(CMakePackageConfigHelpers)

set(DSPC_TOOLS dspc dspc-opt dspc-lsp-server dspc-sim dspc-hazards dspc-wcet)
set(here ${CMAKE_CURRENT_LIST_DIR})
set(staging ${PROJECT_BINARY_DIR}/staging)

set(libraries "")
foreach(library LLVM MLIR clang-cpp)
  get_target_property(path ${library} LOCATION)
  # The links belong to the -dev packages, which a user may lack.
  file(REAL_PATH ${path} path)
  list(APPEND libraries ${path})
endforeach()
find_library(DSPC_CLP_LIBRARY Clp HINTS ${CLP_LIBRARY_DIRS})
file(REAL_PATH ${DSPC_CLP_LIBRARY} path)
string(JOIN " " libraries ${libraries} ${path})

set_target_properties(${DSPC_TOOLS} PROPERTIES INSTALL_RPATH ${LLVM_LIBRARY_DIR})

# Installs the tools and their launchers under ROOT.
function(dspc_install_tools root component)
  install(TARGETS ${DSPC_TOOLS} DESTINATION ${root}/libexec/dspc COMPONENT ${component})
  foreach(tool ${DSPC_TOOLS})
    install(CODE "
      set(tool ${tool})
      set(libraries \"${libraries}\")
      file(SHA256 \"$<TARGET_FILE:${tool}>\" hash)
      configure_file(\"${here}/launcher.sh.in\" \"${staging}/${tool}\" @ONLY)"
      COMPONENT ${component})
    install(PROGRAMS ${staging}/${tool} DESTINATION ${root}/bin COMPONENT ${component})
  endforeach()
endfunction()
dspc_install_tools(. tools)

# The tools carry their own copies of these; they are here to start from.
install(DIRECTORY machines DESTINATION share/dspc COMPONENT tools
        FILES_MATCHING PATTERN *.yaml)
install(DIRECTORY runtime DESTINATION share/dspc COMPONENT tools
        FILES_MATCHING PATTERN *.c PATTERN *.h)
install(DIRECTORY runtime/ DESTINATION include/dspc COMPONENT tools
        FILES_MATCHING PATTERN *.h)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/dspc COMPONENT tools)
install(FILES LICENSE DESTINATION share/doc/dspc RENAME copyright COMPONENT tools)
install(DIRECTORY docs examples DESTINATION share/doc/dspc COMPONENT tools)

configure_package_config_file(${here}/dspcConfig.cmake.in ${staging}/dspcConfig.cmake
  INSTALL_DESTINATION share/cmake/dspc)
# A 32-bit machine's project uses the same tools.
write_basic_package_version_file(${staging}/dspcConfigVersion.cmake
  COMPATIBILITY SameMinorVersion ARCH_INDEPENDENT)
install(FILES ${staging}/dspcConfig.cmake ${staging}/dspcConfigVersion.cmake
              ${here}/toolchain.cmake
        DESTINATION share/cmake/dspc COMPONENT tools)
