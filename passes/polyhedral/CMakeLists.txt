dspc_library(dspcPolyhedral MLIR
  SOURCES Dependences.cpp Isl.cpp IslExprs.cpp Linear.cpp LoopGenerator.cpp
          Model.cpp Updates.cpp
  LINKS dspcSupport)
