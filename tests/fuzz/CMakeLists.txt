find_package(nlohmann_json CONFIG QUIET)  # Not required, as this directory is also configured without the tests.
foreach(name acts messages policy)
  add_executable(fuzz_${name} ${name}.cpp)
  target_compile_definitions(fuzz_${name} PRIVATE GPDIAL_FUZZ_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(fuzz_${name} PRIVATE gpdial_embed $<TARGET_NAME_IF_EXISTS:nlohmann_json::nlohmann_json>)
  if(GPDIAL_FUZZ)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  endif()
endforeach()
