target_sources(dspc PRIVATE
  HostInputs.cpp HostLink.cpp Summary.cpp
  InputObject.cpp Inputs.cpp Link.cpp LinkJob.cpp LinkerScript.cpp Liveness.cpp
  NamedSections.cpp Objects.cpp Placement.cpp Runtime.cpp StackDepth.cpp
  WholeProgram.cpp)
