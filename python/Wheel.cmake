# The initial cache of a wheel's build, with the settings of build.sh.

set(DSPC_PYTHON ON CACHE BOOL "")
foreach(language C CXX)
  set(CMAKE_${language}_FLAGS_RELEASE "-O1 -DNDEBUG" CACHE STRING "")
endforeach()

# Without these the default compiler gets as far as naming the missing packages.
find_program(CMAKE_C_COMPILER clang-22)
find_program(CMAKE_CXX_COMPILER clang++-22)
if(NOT CMAKE_CXX_COMPILER)
  unset(CMAKE_C_COMPILER CACHE)
  unset(CMAKE_CXX_COMPILER CACHE)
endif()
