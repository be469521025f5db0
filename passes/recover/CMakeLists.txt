dspc_library(dspcRecover
  SOURCES Calls.cpp Candidates.cpp Connect.cpp Copy.cpp Counters.cpp Exits.cpp
          Expect.cpp Hoist.cpp Obstacles.cpp Race.cpp Recover.cpp TripCount.cpp
          Unwrap.cpp Verify.cpp
  LINKS dspcPrepare)
