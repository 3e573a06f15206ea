cmake_minimum_required(VERSION 4.4)
project(gpdial VERSION 0.1.0 DESCRIPTION "Dialogue policies learned with Gaussian processes" LANGUAGES CXX)
if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "gpdial needs GCC 16 or later, and ${CMAKE_CXX_COMPILER} is ${CMAKE_CXX_COMPILER_VERSION}. "
                      "Name a newer one in CXX, and delete ${PROJECT_BINARY_DIR}.")
endif()

option(GPDIAL_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(GPDIAL_PYTHON "Build the Python package; it needs nanobind" OFF)
option(GPDIAL_FUZZ "Build the libFuzzer targets; the fuzz preset sets all that they need" OFF)
set(GPDIAL_SANITISE "" CACHE STRING "Sanitisers to build with, as for -fsanitize=")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)  # There are none, and the scan would read every source twice.
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

include(GNUInstallDirs)
include(cmake/bundle.cmake)
include(cmake/dependencies.cmake)
find_package(SQLite3 REQUIRED)
find_package(CLI11 CONFIG REQUIRED)
pkg_check_modules(gumbo REQUIRED IMPORTED_TARGET gumbo)
pkg_check_modules(libedit REQUIRED IMPORTED_TARGET libedit)
find_path(STEMMER_INCLUDE_DIR libstemmer.h REQUIRED)
find_library(STEMMER_LIBRARY stemmer REQUIRED)
add_compile_definitions(BOOST_ASIO_NO_DEPRECATED)

if(CMAKE_COMPILE_WARNING_AS_ERROR)  # As in CI. The analyses behind these warnings take 3% of the compile time.
  add_compile_options(-Wall -Wextra -Wshadow -Wno-missing-field-initializers)
endif()
add_compile_options(-fno-math-errno)
# GCC's optimiser raises these falsely inside Boost's small_vector.
add_compile_options("$<$<CXX_COMPILER_ID:GNU>:-Wno-stringop-overread;-Wno-stringop-overflow>")
if(GPDIAL_FUZZ)
  # Left alone, clang takes the standard library of the system's GCC, which may be older than the g++ on the path.
  execute_process(COMMAND g++ -print-libgcc-file-name OUTPUT_VARIABLE libgcc COMMAND_ERROR_IS_FATAL ANY)
  cmake_path(GET libgcc PARENT_PATH gcc_directory)
  string(APPEND CMAKE_CXX_FLAGS " --gcc-install-dir=${gcc_directory}")
endif()
if(GPDIAL_SANITISE)
  add_compile_options(-O1 -g1 -fsanitize=${GPDIAL_SANITISE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${GPDIAL_SANITISE})
endif()

# Fewer garbage collections in the compiler: about 4% of the compile time.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:--param=ggc-min-heapsize=786432>)
# A precompiled header is valid only with the same code generation flags, so these are global. Executables would
# otherwise get -fPIE.
add_compile_options(-fPIC)
# The vectoriser of -O3, without its compile time for inlining and unrolling.
add_compile_options($<$<CXX_COMPILER_ID:GNU>:-fvect-cost-model=dynamic>)
# Counting rows is a third of a turn on a large catalogue without this instruction, which every such processor since
# 2008 has.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_compile_options(-mpopcnt)
endif()

include(cmake/targets.cmake)
foreach(directory support support/table gp gp/regression gp/rl catalogue catalogue/shops catalogue/loading catalogue/import
                  dialogue dialogue/trackers dialogue/search language language/nlu language/nlg simulator policies
                  training embed app/jobs app/server app)
  add_subdirectory(${directory})
endforeach()
include(cmake/install.cmake)

if(GPDIAL_PYTHON)
  add_subdirectory(python)
endif()

add_executable(bench_turns EXCLUDE_FROM_ALL bench/turns.cpp)
target_link_libraries(bench_turns PRIVATE gpdial_training gpdial_embed)

add_executable(bench_regression EXCLUDE_FROM_ALL bench/regression.cpp)
target_link_libraries(bench_regression PRIVATE gpdial_gp_regression)

# Only so that lint finds its flags: the examples are built against an installed copy.
file(CONFIGURE OUTPUT include/gpdial/gpdial.hpp CONTENT "#include \"${PROJECT_SOURCE_DIR}/embed/gpdial.hpp\"\n")
add_library(example_flags OBJECT EXCLUDE_FROM_ALL examples/bot.cpp examples/regression.cpp)
set_target_properties(example_flags PROPERTIES UNITY_BUILD OFF)
target_link_libraries(example_flags PRIVATE gpdial_gp_regression)
target_include_directories(example_flags PRIVATE ${PROJECT_BINARY_DIR}/include)

# Without the option the targets are only declared, so that lint finds their flags.
if(GPDIAL_FUZZ)
  add_subdirectory(tests/fuzz)
else()
  add_subdirectory(tests/fuzz EXCLUDE_FROM_ALL)
endif()

if(GPDIAL_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
