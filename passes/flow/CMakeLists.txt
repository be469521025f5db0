dspc_library(dspcFlow SOURCES Addresses.cpp Facts.cpp LINKS dspcAnalysis)
