# The functions that each source directory's CMakeLists.txt calls. Most of the compile time is header parsing, so
# sources are compiled in unity batches with a precompiled header. -DCMAKE_UNITY_BUILD=OFF and
# -DCMAKE_DISABLE_PRECOMPILE_HEADERS=ON turn these off.
option(CMAKE_UNITY_BUILD "Compile the sources of a directory in batches" ON)
set(CMAKE_UNITY_BUILD_RELOCATABLE ON)  # No absolute path in a batch, so that checkouts share ccache's results.

# ccache is the default launcher. An empty -DCMAKE_CXX_COMPILER_LAUNCHER= or CCACHE_DISABLE=1 turns it off.
if(NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  find_program(CCACHE_PROGRAM ccache)
  if(CCACHE_PROGRAM)
    set(CMAKE_CXX_COMPILER_LAUNCHER ${CCACHE_PROGRAM})
  endif()
endif()
if(CMAKE_CXX_COMPILER_LAUNCHER MATCHES "(^|/)ccache$")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    # ccache does not recognise `c++` as GCC, and would rebuild a precompiled header whenever its mtime differs.
    list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER CCACHE_COMPILERTYPE=gcc)
  endif()
  # The base directory lets checkouts share results, and the sloppiness allows precompiled headers. Only the depend
  # mode sees the files of #embed.
  list(PREPEND CMAKE_CXX_COMPILER_LAUNCHER ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}
       CCACHE_DEPEND=1 CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_ctime,include_file_mtime)
  add_compile_options("$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
endif()

# Library headers only: a project header here would make each edit of it a full rebuild.
set(GPDIAL_PRECOMPILED_HEADERS
    <algorithm> <array> <atomic> <charconv> <chrono> <cmath> <deque> <filesystem> <fstream> <functional> <map> <memory>
    <mutex> <numbers> <numeric> <optional> <ranges> <set> <span> <string> <string_view> <unordered_map> <unordered_set>
    <utility> <vector> <boost/container/small_vector.hpp> <fmt/format.h> <Eigen/Core>)

# Adds gpdial_pch_O<level>, the precompiled header that all targets of one -O level share. GCC stores the optimisation
# options in the header, and then either rejects it for another level or silently compiles with the stored options.
function(gpdial_add_precompiled_header level)
  set(target gpdial_pch_O${level})
  if(TARGET ${target})
    return()
  endif()
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/empty.cpp CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${PROJECT_BINARY_DIR}/generated/empty.cpp)
  set_target_properties(${target} PROPERTIES UNITY_BUILD OFF)
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${level}>)
  target_link_libraries(${target} PRIVATE Boost::headers Eigen3::Eigen fmt::fmt Threads::Threads)
  target_precompile_headers(${target} PRIVATE ${GPDIAL_PRECOMPILED_HEADERS})
endfunction()

function(gpdial_use_precompiled_header target header_target)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    target_precompile_headers(${target} REUSE_FROM ${header_target})
    # ccache preprocesses the header's text, so its libraries must be on the include path.
    target_link_libraries(${target} PRIVATE $<BUILD_LOCAL_INTERFACE:Eigen3::Eigen>)
  endif()
endfunction()

# Adds every source of the current directory to `target`.
#   OPTIMISE    The -O level of a release build, 1 to 3; by default 2. Not 0: the linker keeps one copy of each
#               template instantiation, and hot code could get the unoptimised one.
#   BATCH_SIZE  Sources in a unity batch; by default 12. A batch must compile in under 20 s.
#   SEPARATE    Sources that stay out of the batches.
#   LINK        The arguments of target_link_libraries.
function(gpdial_add_sources target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "OPTIMISE;BATCH_SIZE" "SEPARATE;LINK")
  if(NOT DEFINED arg_OPTIMISE)
    set(arg_OPTIMISE 2)
  endif()
  if(NOT DEFINED arg_BATCH_SIZE)
    set(arg_BATCH_SIZE 12)
  endif()
  file(GLOB sources CONFIGURE_DEPENDS *.cpp)
  target_sources(${target} PRIVATE ${sources})
  target_include_directories(${target} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
  target_link_libraries(${target} ${arg_LINK})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-O${arg_OPTIMISE}>)
  set_target_properties(${target} PROPERTIES UNITY_BUILD_BATCH_SIZE ${arg_BATCH_SIZE})
  set_source_files_properties(${arg_SEPARATE} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
  gpdial_add_precompiled_header(${arg_OPTIMISE})
  gpdial_use_precompiled_header(${target} gpdial_pch_O${arg_OPTIMISE})
endfunction()

# Adds the current directory as a static library: gp/regression/ is gpdial_gp_regression. The arguments are those of
# gpdial_add_sources.
function(gpdial_add_library)
  cmake_path(RELATIVE_PATH CMAKE_CURRENT_SOURCE_DIR BASE_DIRECTORY ${PROJECT_SOURCE_DIR} OUTPUT_VARIABLE directory)
  string(REPLACE "/" "_" target gpdial_${directory})
  add_library(${target} STATIC)
  gpdial_add_sources(${target} ${ARGN})
endfunction()
