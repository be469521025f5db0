dspc_library(dspcSpecialize
  SOURCES Calls.cpp Clone.cpp Decisions.cpp Folding.cpp Specialize.cpp
  LINKS dspcAnalysis)
