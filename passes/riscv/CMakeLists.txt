dspc_library(dspcRiscv
  SOURCES Assembler.cpp AuipcUses.cpp Code.cpp DelayScheduling.cpp
          Frequencies.cpp Graph.cpp Lift.cpp ListScheduler.cpp Listing.cpp
          Pad.cpp PlaceNops.cpp Unroll.cpp SizedAtomics.cpp WholeWords.cpp WriteOut.cpp
  LINKS dspcAnalysis dspcMachines)
