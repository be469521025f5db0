dspc_library(dspcVectorize MLIR
  SOURCES Jam.cpp LaneOrder.cpp Lanes.cpp LimitStack.cpp Occupancy.cpp Pack.cpp
          Prefetches.cpp PromoteScalars.cpp Reductions.cpp RowSums.cpp
          Shuffles.cpp Vectorize.cpp VectorizeAccesses.cpp Vectorizer.cpp
  LINKS dspcPolyhedral)
dspc_tablegen(dspcVectorize Passes.td Passes.h.inc -gen-pass-decls -name Vectorize)
