dspc_library(dspcIsa SOURCES Decoder.cpp Program.cpp LINKS dspcMachines)
