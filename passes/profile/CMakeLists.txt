dspc_library(dspcProfile
  SOURCES Fingerprints.cpp Hints.cpp Profile.cpp
  LINKS dspcMachines)
