dspc_library(dspcAnalysis MLIR
  SOURCES analysis/Isl.cpp analysis/IslExprs.cpp analysis/Linear.cpp
          analysis/Remarks.cpp
  LINKS dspcSpec)

dspc_library(dspcRecover
  SOURCES recover/Connect.cpp recover/Copy.cpp recover/Counters.cpp
          recover/Obstacles.cpp recover/Recover.cpp)

dspc_library(dspcWiden MLIR
  SOURCES widen/AlignCounters.cpp widen/Formulas.cpp widen/Guard.cpp
          widen/NestRaiser.cpp widen/RaiseToAffine.cpp widen/Shapes.cpp
  LINKS dspcAnalysis)
dspc_tablegen(dspcWiden widen/Passes.td widen/Passes.h.inc
              -gen-pass-decls -name Widen)
