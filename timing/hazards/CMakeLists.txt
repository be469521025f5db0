dspc_library(dspcHazards SOURCES Checker.cpp Hazards.cpp LINKS dspcIsa)

add_executable(dspc-hazards ${PROJECT_SOURCE_DIR}/tools/dspc-hazards.cpp)
target_link_libraries(dspc-hazards PRIVATE dspcHazards)
