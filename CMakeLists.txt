cmake_minimum_required(VERSION 3.22)
project(gpumeter VERSION 0.1.0 LANGUAGES C)

set(CMAKE_C_STANDARD 17)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR})

option(WARNINGS_ARE_ERRORS "Stop at any compiler warning" OFF)
option(SANITIZE "Build with ASan and UBSan" OFF)
option(SANITIZE_THREADS "Build with ThreadSanitizer" OFF)
option(WITH_TESTS "Build the tests too" OFF)
option(WITH_CONSOLE "Build the web pages into the server; this needs npm" ON)

include_directories(src)
add_compile_definitions(_GNU_SOURCE VERSION="${PROJECT_VERSION}")
add_compile_options(-g -Wall -Wextra -Wshadow -Wconversion -Wformat=2 -Wstrict-prototypes
                    -Wmissing-prototypes -Wno-missing-field-initializers -Werror=unused-result
                    -fstack-protector-strong
                    $<$<BOOL:${WARNINGS_ARE_ERRORS}>:-Werror>)
add_link_options(-Wl,--as-needed -Wl,-z,relro,-z,now)
if(SANITIZE)
    add_compile_options(-O1 -g1 -fsanitize=address,undefined -fno-sanitize-recover=all
                        -fno-omit-frame-pointer)
    # A fixed address saves relocating the sanitizers' tables at every start.
    add_link_options(-fsanitize=address,undefined
                     $<$<STREQUAL:$<TARGET_PROPERTY:TYPE>,EXECUTABLE>:-no-pie>)
elseif(SANITIZE_THREADS)
    add_compile_options(-O1 -g1 -fsanitize=thread)
    add_link_options(-fsanitize=thread)
else()
    add_compile_options(-O2 -U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2)
endif()

find_package(PkgConfig REQUIRED)
pkg_check_modules(COMMON REQUIRED IMPORTED_TARGET glib-2.0>=2.74 libsodium jansson)
pkg_check_modules(ZLIB REQUIRED IMPORTED_TARGET zlib)
pkg_check_modules(SQLITE REQUIRED IMPORTED_TARGET sqlite3>=3.37)
pkg_check_modules(ZSTD REQUIRED IMPORTED_TARGET libzstd)
pkg_check_modules(GOBJECT REQUIRED IMPORTED_TARGET gobject-2.0)

# The server takes only the headers of these, and loads them through base/library.h.
pkg_check_modules(POSTGRES REQUIRED IMPORTED_TARGET libpq)
pkg_check_modules(CAIRO REQUIRED cairo-pdf)
pkg_check_modules(PANGO REQUIRED pangocairo)
pkg_check_modules(MAIL REQUIRED gmime-3.0)
pkg_check_modules(HTTP_SERVER REQUIRED libmicrohttpd)
pkg_check_modules(HTTP_CLIENT REQUIRED IMPORTED_TARGET libcurl)

# Sets `variable` to the C files in these folders of src/, but for a program's main.c.
function(sources_in variable)
    list(TRANSFORM ARGN REPLACE "(.+)" "${PROJECT_SOURCE_DIR}/src/\\1/*.c")
    file(GLOB_RECURSE found CONFIGURE_DEPENDS ${ARGN})
    list(FILTER found EXCLUDE REGEX "/main\\.c$")
    set(${variable} ${found} PARENT_SCOPE)
endfunction()

sources_in(common_sources base model record)
add_library(common STATIC ${common_sources})
target_link_libraries(common PUBLIC PkgConfig::COMMON ${CMAKE_DL_LIBS})

# The strings of a .po file are C strings already, so each entry only needs braces and commas.
file(GLOB catalogues CONFIGURE_DEPENDS src/model/messages/*.po)
add_custom_command(OUTPUT generated/messages.inc DEPENDS ${catalogues} VERBATIM
                   COMMAND ${CMAKE_COMMAND} -E make_directory generated
                   COMMAND sed -n -e [[s/^msgctxt \(.*\)/{\1,/p]] -e [[s/^msgid \(.*\)/\1,/p]]
                           -e [[s/^msgstr \(.*\)/\1},/p]] ${catalogues} > generated/messages.inc)
target_sources(common PRIVATE generated/messages.inc)
set_source_files_properties(src/model/message_catalogue.c PROPERTIES
                            INCLUDE_DIRECTORIES ${CMAKE_BINARY_DIR}/generated)

sources_in(format_sources format)
add_library(format STATIC ${format_sources})
target_link_libraries(format PUBLIC common PkgConfig::ZLIB csv)

sources_in(core_sources platform metering accounts detection invoicing server/admin)
add_library(core STATIC ${core_sources})
target_link_libraries(core PUBLIC format PkgConfig::SQLITE PkgConfig::ZSTD PkgConfig::GOBJECT)
target_include_directories(core SYSTEM PUBLIC ${POSTGRES_INCLUDE_DIRS} ${CAIRO_INCLUDE_DIRS}
                           ${PANGO_INCLUDE_DIRS} ${MAIL_INCLUDE_DIRS} ${HTTP_SERVER_INCLUDE_DIRS}
                           ${HTTP_CLIENT_INCLUDE_DIRS})
if(SANITIZE) # This saves a fifth of the time. The other build stays readable to clang's tools.
    target_precompile_headers(core PRIVATE <glib.h>)
endif()

sources_in(driver_sources server/api server/serve server/cli)
add_library(drivers STATIC ${driver_sources})
target_link_libraries(drivers PUBLIC core)
add_executable(gpumeter src/server/cli/main.c)
target_link_libraries(gpumeter PRIVATE drivers)
if(SANITIZE AND CMAKE_C_COMPILER_ID STREQUAL GNU) # The tests start it thousands of times.
    target_link_options(gpumeter PRIVATE -static-libasan -static-libubsan)
endif()
if(WITH_CONSOLE)
    add_subdirectory(web)
    add_dependencies(drivers console)
    set_source_files_properties(src/server/api/assets.c PROPERTIES
                                COMPILE_DEFINITIONS CONSOLE_FOLDER="${CMAKE_BINARY_DIR}/web"
                                # A compiler cache cannot see what is embedded, but sees a header.
                                COMPILE_OPTIONS "-include;${CMAKE_BINARY_DIR}/web/console_digests.h"
                                OBJECT_DEPENDS ${CMAKE_BINARY_DIR}/web/console.js)
endif()

sources_in(agent_sources agent)
add_library(agent STATIC ${agent_sources})
target_link_libraries(agent PUBLIC format PkgConfig::HTTP_CLIENT)
add_executable(gpumeter-agent src/agent/main.c)
target_link_libraries(gpumeter-agent PRIVATE agent)

# Stands in for NVIDIA's library, in the demo and in the tests.
add_library(simulated-nvml MODULE examples/simulated_nvml.c)
set_target_properties(simulated-nvml PROPERTIES PREFIX "" OUTPUT_NAME libnvidia-ml SUFFIX .so.1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_BINARY_DIR}/simulated)

add_subdirectory(packaging)

if(WITH_TESTS)
    enable_testing()
    add_subdirectory(tests)
    add_subdirectory(bench)
endif()
