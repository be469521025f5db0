dspc_library(dspcSim
  SOURCES Bus.cpp Chip.cpp Code.cpp Confinement.cpp Core.cpp Csrs.cpp Dma.cpp
          Execute.cpp FactChecker.cpp Float.cpp Memory.cpp Messages.cpp
          Observers.cpp Races.cpp Reports.cpp Runner.cpp Semihost.cpp Simulator.cpp
          StaleValues.cpp Timeline.cpp
  LINKS dspcIsa)
# Unlike the compiler, the simulator spends its time in its own code. Its
# floating point relies on each operation rounding by itself.
target_compile_options(dspcSim PRIVATE -O2 -ffp-contract=off -fno-math-errno)

add_executable(dspc-sim ${PROJECT_SOURCE_DIR}/tools/dspc-sim.cpp)
target_link_libraries(dspc-sim PRIVATE dspcSim)
