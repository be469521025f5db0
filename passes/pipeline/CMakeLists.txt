dspc_library(dspcPipeline MLIR
  SOURCES Coverage.cpp Instrument.cpp Map.cpp NestRunner.cpp NormalForm.cpp
          Pipeline.cpp Printout.cpp Resume.cpp Session.cpp Stages.cpp
  LINKS dspcFlow dspcImport dspcLower dspcMap dspcNormalize dspcProfile
        dspcRecover dspcSchedule dspcSpecialize dspcWiden)
