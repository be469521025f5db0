dspc_library(dspcFlow SOURCES Addresses.cpp Bounds.cpp Facts.cpp LINKS dspcAnalysis)
