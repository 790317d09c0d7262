pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})

file(GLOB unit_support CONFIGURE_DEPENDS unit/support*.c)
file(GLOB unit_tests CONFIGURE_DEPENDS unit/test_*.c)
foreach(source ${unit_tests})
    get_filename_component(name ${source} NAME_WE)
    add_executable(${name} ${source} ${unit_support})
    target_link_libraries(${name} PRIVATE core PkgConfig::CMOCKA)
    if(name MATCHES "^test_agent")
        target_link_libraries(${name} PRIVATE agent)
    endif()
    add_test(NAME ${name} COMMAND ${name})
endforeach()

# The whole archive, so that no statement is left out for want of a caller.
add_executable(print_sql tools/print_sql.c)
target_link_libraries(print_sql PRIVATE -Wl,--whole-archive core -Wl,--no-whole-archive)

# Preloaded into an agent, to let hours pass in a moment.
add_library(virtual_clock MODULE tools/virtual_clock.c)
target_compile_options(virtual_clock PRIVATE -fno-sanitize=all)
target_link_options(virtual_clock PRIVATE -fno-sanitize=all)

add_library(simulated-r535 MODULE ../examples/simulated_nvml.c)
target_compile_definitions(simulated-r535 PRIVATE EARLY_R535)
set_target_properties(simulated-r535 PROPERTIES PREFIX "" OUTPUT_NAME libnvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/r535)
