dspc_library(dspcFrontend
  SOURCES Frontend.cpp NameCollector.cpp OptOut.cpp Pragma.cpp
          StripLocations.cpp
  LINKS clang-cpp)
