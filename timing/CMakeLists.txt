add_subdirectory(isa)
add_subdirectory(hazards)
add_subdirectory(sim)
add_subdirectory(wcet)
