dspc_library(dspcFrontend
  SOURCES FlowMarkers.cpp FlowPragmas.cpp Frontend.cpp NameCollector.cpp
          OptOut.cpp Pragma.cpp StripLocations.cpp
  LINKS clang-cpp)
