dspc_library(dspcSchedule MLIR
  SOURCES ApplyPlan.cpp Blocking.cpp Checker.cpp ComputeCost.cpp Cost.cpp
          ExpandScalars.cpp ForwardCopies.cpp InOrderCost.cpp JoinTiles.cpp
          Kernels.cpp NarrowLoops.cpp PlanText.cpp Payoff.cpp Planner.cpp
          ReportPlan.cpp Schedule.cpp SizeTest.cpp Skewing.cpp SplitBorders.cpp
          Threads.cpp UnrollShortLoops.cpp
  LINKS dspcVectorize)
dspc_tablegen(dspcSchedule Passes.td Passes.h.inc -gen-pass-decls -name Schedule)
