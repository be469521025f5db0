dspc_library(dspcSpecialize
  SOURCES Chains.cpp Clone.cpp Decisions.cpp Specialize.cpp WorstCase.cpp
  LINKS dspcPrepare)
