dspc_library(dspcIsa
  SOURCES CodePointers.cpp ControlFlow.cpp Decoder.cpp Explorer.cpp
          FlowFacts.cpp Notes.cpp Program.cpp Values.cpp
  LINKS dspcMachines)
