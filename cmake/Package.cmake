# `cpack --config build/CPackConfig.cmake` makes a .deb of the component `tools`.

set(DSPC_PACKAGE_MAINTAINER "The dspc project" CACHE STRING
    "The Maintainer field of the .deb")

set(CPACK_GENERATOR DEB)
set(CPACK_INSTALL_CMAKE_PROJECTS ${PROJECT_BINARY_DIR} ${PROJECT_NAME} tools /)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR})
set(CPACK_STRIP_FILES ON)
set(CPACK_VERBATIM_VARIABLES ON)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "C compiler for loop-heavy signal and numeric code")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"dspc takes clang's flags and computes the same bits, with faster loop nests.
It also builds bare-metal RISC-V programs for multi-core DSPs and for
pipelines without interlocks, simulates them cycle by cycle, and bounds
their worst-case time.")

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_MAINTAINER ${DSPC_PACKAGE_MAINTAINER})
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# dpkg-shlibdeps adds MLIR, clang-cpp and CLP. It misses libLLVM, which it finds
# through a link that belongs to llvm-22-dev.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "libllvm22, llvm-22, clang-22, lld-22, picolibc-riscv64-unknown-elf, gcc-riscv64-unknown-elf")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS graphviz)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libclang-rt-22-dev, libomp-22-dev, mlir-22-tools, qemu-system-misc")

include(CPack)
