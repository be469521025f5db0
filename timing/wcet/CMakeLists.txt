find_package(PkgConfig REQUIRED)
pkg_check_modules(CLP REQUIRED IMPORTED_TARGET clp)

dspc_library(dspcWcet
  SOURCES AddressMap.cpp Annotations.cpp Arithmetic.cpp Calls.cpp Cells.cpp
          Conditions.cpp Describe.cpp Effects.cpp Executor.cpp Graph.cpp
          Induction.cpp IntegerProgram.cpp Loops.cpp Lru.cpp Memory.cpp
          Outsiders.cpp Paths.cpp Persistence.cpp Pipeline.cpp Places.cpp
          Quotients.cpp Range.cpp Reports.cpp Restrictions.cpp Routine.cpp
          State.cpp Subject.cpp Surroundings.cpp Tally.cpp Targets.cpp Value.cpp
          Wcet.cpp Witnesses.cpp
  LINKS dspcIsa PkgConfig::CLP)
# Like the simulator, it spends its time in its own code.
target_compile_options(dspcWcet PRIVATE -O2)

add_executable(dspc-wcet ${PROJECT_SOURCE_DIR}/tools/dspc-wcet.cpp)
target_link_libraries(dspc-wcet PRIVATE dspcWcet)
