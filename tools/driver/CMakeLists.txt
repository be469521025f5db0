target_sources(dspc PRIVATE
  BackEnd.cpp Compile.cpp Dependency.cpp Driver.cpp Embed.cpp Extension.cpp
  Flags.cpp Jobs.cpp MachineFlags.cpp MlirInput.cpp Prerequisites.cpp SourceRemarks.cpp
  HostRuntime.cpp)
