dspc_library(dspcRiscv
  SOURCES Assembler.cpp AuipcUses.cpp Code.cpp DelayScheduling.cpp
          Frequencies.cpp Graph.cpp Lift.cpp ListScheduler.cpp Listing.cpp
          Pad.cpp PlaceNops.cpp SizedAtomics.cpp Unroll.cpp WholeWords.cpp
          WriteOut.cpp
  LINKS dspcMachines dspcPrepare)
