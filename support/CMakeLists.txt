dspc_library(dspcSupport MLIR
  SOURCES Combiners.cpp Facts.cpp Remarks.cpp Speculation.cpp Subscripts.cpp
          Work.cpp
  LINKS dspcSpec)
