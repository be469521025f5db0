dspc_library(dspcSupport MLIR
  SOURCES Borrowed.cpp Calls.cpp Combiners.cpp Expand.cpp Facts.cpp OptOut.cpp
          Remarks.cpp Speculation.cpp Subscripts.cpp Work.cpp
  LINKS dspcSpec)
