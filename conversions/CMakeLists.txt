add_subdirectory(frontend)
add_subdirectory(import)
add_subdirectory(lower)
