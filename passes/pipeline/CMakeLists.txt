dspc_library(dspcPipeline MLIR
  SOURCES Map.cpp NestRunner.cpp Optimize.cpp Pipeline.cpp
  LINKS dspcImport dspcLower dspcMap dspcRecover dspcSchedule dspcSpecialize
        dspcWiden)
