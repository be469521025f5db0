dspc_library(dspcMap MLIR
  SOURCES AssignBanks.cpp Body.cpp Builder.cpp Candidate.cpp Claim.cpp Costs.cpp
          Expose.cpp FindParallel.cpp Globals.cpp Outline.cpp Partition.cpp
          Place.cpp Probe.cpp Reductions.cpp Roles.cpp Spans.cpp Spmd.cpp
          Swap.cpp Transfer.cpp Windows.cpp
  LINKS dspcAnalysis dspcDsp dspcMachines)
dspc_tablegen(dspcMap Passes.td Passes.h.inc -gen-pass-decls -name Map)
