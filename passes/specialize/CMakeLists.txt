dspc_library(dspcSpecialize
  SOURCES Bounds.cpp Calls.cpp Clone.cpp Decisions.cpp Folding.cpp
          Specialize.cpp)
