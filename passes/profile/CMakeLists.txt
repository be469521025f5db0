dspc_library(dspcProfile
  SOURCES Fingerprints.cpp Hints.cpp Instrument.cpp Profile.cpp
  LINKS dspcMachines)
