dspc_library(dspcRecover
  SOURCES Callbacks.cpp Calls.cpp Candidates.cpp Cases.cpp Checks.cpp Chunks.cpp
          Connect.cpp Copy.cpp Counters.cpp Exits.cpp Expect.cpp FlatLoops.cpp
          Hoist.cpp Interleave.cpp MathCalls.cpp Neighbours.cpp Obstacles.cpp
          Offsets.cpp PlainLoops.cpp Race.cpp Recover.cpp Resets.cpp
          SmallArrays.cpp TripCount.cpp Unwrap.cpp Verify.cpp
  LINKS dspcPrepare)
