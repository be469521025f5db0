dspc_library(dspcFlow
  SOURCES Addresses.cpp Bounds.cpp Facts.cpp Notes.cpp
  LINKS dspcPrepare)
