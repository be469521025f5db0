dspc_library(dspcMap MLIR
  SOURCES AssignBanks.cpp Builder.cpp Costs.cpp Partition.cpp Place.cpp Spmd.cpp
          Transfer.cpp find/Body.cpp find/Candidate.cpp find/Claim.cpp
          find/Expose.cpp find/FindParallel.cpp find/Globals.cpp
          find/Outline.cpp find/Probe.cpp find/Reductions.cpp find/Roles.cpp
          find/Spans.cpp find/Swap.cpp find/Windows.cpp
  LINKS dspcDsp dspcPrepare)
dspc_tablegen(dspcMap Passes.td Passes.h.inc -gen-pass-decls -name Map)
