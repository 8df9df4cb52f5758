cmake_minimum_required(VERSION 3.20)
project(totum VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Exact, reproducible aggregation over columnar data")

option(TOTUM_TESTS "Build the tests and benchmarks" OFF)
option(TOTUM_PYTHON "Build the Python package" OFF)
set(TOTUM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
# A build type for sanitizers: it compiles in a fraction of the time, and reports name their lines.
set(CMAKE_C_FLAGS_SANITIZE "-O1 -g1")
set(CMAKE_CXX_FLAGS_SANITIZE "-O1 -g1")

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Exact float sums rely on each operation rounding as written, so nothing may be contracted.
add_compile_options(-Wall -Wextra -Wshadow -Wvla -ffp-contract=off -fno-math-errno
                    "$<$<COMPILE_LANGUAGE:C>:-Wstrict-prototypes;-Wmissing-prototypes>"
                    "$<$<COMPILE_LANGUAGE:CXX>:-fno-exceptions;-fno-rtti>")
# A char is signed as on x86, where most tests run.
if(NOT CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-fsigned-char)
endif()
# A newer compiler's new warning must not stop someone's pip install.
if(NOT SKBUILD)
  add_compile_options(-Werror)
endif()
add_compile_definitions(_GNU_SOURCE)
if(TOTUM_SANITIZE)
  add_compile_options(-fsanitize=${TOTUM_SANITIZE} -fno-sanitize-recover=all
                      -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TOTUM_SANITIZE})
endif()

include(cmake/library.cmake)

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_executable(totum ${cli_sources})
target_link_libraries(totum PRIVATE totum_static)

include(cmake/install.cmake)

if(TOTUM_PYTHON)
  find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
  add_subdirectory(python)
endif()

if(TOTUM_TESTS)
  enable_testing()
  add_subdirectory(tests)

  # Each file of bench/ is one program.
  file(GLOB bench_sources CONFIGURE_DEPENDS bench/*.c)
  foreach(source ${bench_sources})
    get_filename_component(name ${source} NAME_WE)
    add_executable(bench_${name} ${source})
    target_link_libraries(bench_${name} PRIVATE totum_static Threads::Threads)
  endforeach()
endif()
