dspc_library(dspcMachines SOURCES Banks.cpp Machine.cpp Settings.cpp Target.cpp
                               TextFile.cpp)
dspc_embed(Shipped.inc *.yaml)
