dspc_library(dspcSchedule MLIR
  SOURCES ApplyPlan.cpp Blockers.cpp Blocking.cpp Checker.cpp ComputeCost.cpp
          Cost.cpp InOrderCost.cpp IsolateParallel.cpp Kernels.cpp Payoff.cpp
          PlanText.cpp Planner.cpp ReportPlan.cpp Schedule.cpp SingleLoops.cpp
          SizeTest.cpp Skewing.cpp SplitBorders.cpp Threads.cpp
          UnrollShortLoops.cpp
  LINKS dspcVectorize)
dspc_tablegen(dspcSchedule Passes.td Passes.h.inc -gen-pass-decls -name Schedule)
