dspc_library(dspcWiden MLIR
  SOURCES Accesses.cpp Addresses.cpp AlignCounters.cpp Formulas.cpp Guard.cpp
          NestCopier.cpp NestRaiser.cpp Overlaps.cpp Pointers.cpp
          RaiseToAffine.cpp Shapes.cpp
  LINKS dspcPolyhedral)
dspc_tablegen(dspcWiden Passes.td Passes.h.inc -gen-pass-decls -name Widen)
