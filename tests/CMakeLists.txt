find_package(Catch2 CONFIG REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)  # A JSON reader that is independent of the one under test.

add_library(gpdial_testing STATIC main.cpp testing.cpp)
target_link_libraries(gpdial_testing PUBLIC Catch2::Catch2 gpdial_support_table Eigen3::Eigen)
set_source_files_properties(testing.cpp PROPERTIES COMPILE_DEFINITIONS GPDIAL_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
set_target_properties(gpdial_testing PROPERTIES UNITY_BUILD OFF)
# Test code itself is never the slow part, and optimising Catch2's macros would triple the build. -O0 needs a
# precompiled header of its own.
target_compile_options(gpdial_testing PUBLIC -O0)
target_precompile_headers(gpdial_testing PRIVATE ${GPDIAL_PRECOMPILED_HEADERS} <tests/catch.hpp>)
set_source_files_properties(main.cpp PROPERTIES SKIP_PRECOMPILE_HEADERS ON)

# One executable, and one CTest test, from every source in a directory. Both are named after its last component.
function(gpdial_tests directory)
  cmake_path(GET directory FILENAME name)
  file(GLOB sources CONFIGURE_DEPENDS ${directory}/*.cpp)
  add_executable(${name}_tests ${sources})
  target_link_libraries(${name}_tests PRIVATE gpdial_testing ${ARGN})
  set_target_properties(${name}_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 8)
  gpdial_use_precompiled_header(${name}_tests gpdial_testing)
  add_test(NAME ${name} COMMAND ${name}_tests)
  set_tests_properties(${name} PROPERTIES TIMEOUT 900)
endfunction()

# The tests that read real data are hidden from the runs above. Without the data CTest reports them as skipped.
function(gpdial_shared_data_tests name)
  add_test(NAME ${name}_shared_data COMMAND sh -c [=[test -d "$0" || exit 77; "$1" '[shared-data]']=]
           ${PROJECT_SOURCE_DIR}/../shared/data $<TARGET_FILE:${name}_tests>)
  set_tests_properties(${name}_shared_data PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
endfunction()

gpdial_tests(support)
gpdial_tests(gp gpdial_gp_regression nlohmann_json::nlohmann_json)
set_target_properties(gp_tests PROPERTIES UNITY_BUILD_BATCH_SIZE 3)  # Eigen's expressions are slow to compile.
gpdial_tests(gp/rl gpdial_gp_rl)
gpdial_tests(catalogue gpdial_catalogue_import gpdial_dialogue_search)
gpdial_tests(dialogue gpdial_dialogue_search)
gpdial_tests(language gpdial_language_nlu gpdial_language_nlg gpdial_catalogue_import)
gpdial_tests(simulator gpdial_simulator)
gpdial_tests(policies gpdial_policies)
gpdial_tests(training gpdial_training nlohmann_json::nlohmann_json)
gpdial_tests(embed gpdial_app_jobs nlohmann_json::nlohmann_json)
if(NOT GPDIAL_SANITISE)  # A sanitised library only links into sanitised programs.
  add_test(NAME install COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/embed/install.sh ${PROJECT_BINARY_DIR} ${CMAKE_INSTALL_LIBDIR})
endif()
if(NOT GPDIAL_SANITISE)  # Nor does a sanitised program run under a cap on memory.
  add_test(NAME break COMMAND bash ${CMAKE_CURRENT_SOURCE_DIR}/app/break.sh $<TARGET_FILE:gpdial_app>)
endif()
gpdial_tests(app nlohmann_json::nlohmann_json)
gpdial_tests(app/server gpdial_training gpdial_embed nlohmann_json::nlohmann_json)
# Likewise without Chromium.
add_test(NAME browser COMMAND sh -c [=[printenv GPDIAL_CHROMIUM || command -v chromium || command -v google-chrome ||
         exit 77; "$0" '[browser]']=] $<TARGET_FILE:server_tests>)
set_tests_properties(browser PROPERTIES TIMEOUT 900 SKIP_RETURN_CODE 77)
foreach(name support gp catalogue training app)
  gpdial_shared_data_tests(${name})
endforeach()
foreach(tests app_tests server_tests)
  add_dependencies(${tests} gpdial_app)
  target_compile_definitions(${tests} PRIVATE GPDIAL_PROGRAM="$<TARGET_FILE:gpdial_app>")
endforeach()
if(GPDIAL_SANITISE MATCHES undefined)
  target_compile_definitions(server_tests PRIVATE GPDIAL_UNDEFINED_SANITISER)
endif()
