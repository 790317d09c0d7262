set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

add_executable(load load.c samples.c)
target_link_libraries(load PRIVATE common)

add_library(driven_clock MODULE driven_clock.c)
