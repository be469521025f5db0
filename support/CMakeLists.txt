dspc_library(dspcSupport MLIR
  SOURCES Facts.cpp Remarks.cpp Speculation.cpp
  LINKS dspcSpec)
