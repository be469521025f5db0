dspc_library(dspcSim
  SOURCES Code.cpp Core.cpp Csrs.cpp Execute.cpp Float.cpp Memory.cpp
          Messages.cpp Observers.cpp Reports.cpp Semihost.cpp Simulator.cpp
          StaleValues.cpp
  LINKS dspcIsa)
# Unlike the compiler, the simulator spends its time in its own code. Its
# floating point relies on each operation rounding by itself.
target_compile_options(dspcSim PRIVATE -O2 -ffp-contract=off -fno-math-errno)

add_executable(dspc-sim ${PROJECT_SOURCE_DIR}/tools/dspc-sim.cpp)
target_link_libraries(dspc-sim PRIVATE dspcSim)
