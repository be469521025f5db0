dspc_library(dspcMachines SOURCES Machine.cpp Settings.cpp)
dspc_embed(Shipped.inc *.yaml)
