dspc_library(dspcNormalize MLIR
  SOURCES Appends.cpp Copies.cpp ExpandScalars.cpp ForwardCopies.cpp
          HoistCalls.cpp JoinTiles.cpp NarrowLoops.cpp Privatize.cpp Ranges.cpp
          Remainders.cpp Reroll.cpp Rotations.cpp SinkTests.cpp Slice.cpp
          SplitSums.cpp
  LINKS dspcVectorize)
dspc_tablegen(dspcNormalize Passes.td Passes.h.inc -gen-pass-decls -name Normalize)
