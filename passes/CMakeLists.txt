dspc_library(dspcAnalysis MLIR
  SOURCES analysis/Calls.cpp analysis/Candidates.cpp analysis/Dependences.cpp
          analysis/Equalities.cpp analysis/Facts.cpp analysis/Folding.cpp
          analysis/Isl.cpp analysis/IslExprs.cpp analysis/KnownValues.cpp
          analysis/Linear.cpp analysis/LoopBounds.cpp analysis/Offspring.cpp
          analysis/Recurrences.cpp analysis/Remarks.cpp
          analysis/Speculation.cpp analysis/Unrolling.cpp
  LINKS dspcSpec)

dspc_library(dspcRecover
  SOURCES recover/Calls.cpp recover/Connect.cpp
          recover/Copy.cpp recover/Counters.cpp recover/Exits.cpp
          recover/Expect.cpp recover/Hoist.cpp recover/Obstacles.cpp
          recover/Recover.cpp recover/TripCount.cpp recover/Unwrap.cpp
          recover/Verify.cpp recover/Versions.cpp
  LINKS dspcAnalysis)

dspc_library(dspcWiden MLIR
  SOURCES widen/Accesses.cpp widen/Addresses.cpp widen/AlignCounters.cpp
          widen/Formulas.cpp widen/Guard.cpp widen/NestCopier.cpp
          widen/NestRaiser.cpp widen/Overlaps.cpp widen/Pointers.cpp
          widen/RaiseToAffine.cpp widen/Shapes.cpp
  LINKS dspcAnalysis)
dspc_tablegen(dspcWiden widen/Passes.td widen/Passes.h.inc
              -gen-pass-decls -name Widen)

dspc_library(dspcSchedule MLIR
  SOURCES schedule/ApplyPlan.cpp schedule/Blocking.cpp schedule/Checker.cpp
          schedule/ComputeCost.cpp schedule/Cost.cpp schedule/ExpandScalars.cpp
          schedule/InOrderCost.cpp schedule/Jam.cpp
          schedule/Kernels.cpp schedule/Lanes.cpp schedule/LoopGenerator.cpp
          schedule/Model.cpp schedule/Pack.cpp schedule/Planner.cpp
          schedule/Prefetches.cpp schedule/PromoteScalars.cpp
          schedule/ReportPlan.cpp schedule/Schedule.cpp schedule/Shuffles.cpp
          schedule/SizeTest.cpp schedule/Skewing.cpp schedule/SplitBorders.cpp
          schedule/Threads.cpp schedule/UnrollShortLoops.cpp
          schedule/Updates.cpp schedule/Vectorize.cpp schedule/WidenAccesses.cpp
          schedule/Widener.cpp
  LINKS dspcAnalysis)
dspc_tablegen(dspcSchedule schedule/Passes.td schedule/Passes.h.inc
              -gen-pass-decls -name Schedule)
