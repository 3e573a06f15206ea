# The package, laid out in the build directory's python/ so that it can be imported from there.
find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS core/*.cpp)
nanobind_add_module(gpdial_python NB_SUPPRESS_WARNINGS ${sources})
target_compile_options(nanobind-static PRIVATE -w)
set_target_properties(nanobind-static PROPERTIES UNITY_BUILD OFF)
set_target_properties(gpdial_python PROPERTIES OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY gpdial)
# A conda environment has a newer C++ runtime than the system. Loading the system's first would break SciPy there.
cmake_path(GET Python_STDLIB PARENT_PATH environment_libraries)
set_target_properties(gpdial_python PROPERTIES BUILD_RPATH ${environment_libraries} INSTALL_RPATH $ORIGIN/../../..)
target_compile_definitions(gpdial_python PRIVATE GPDIAL_VERSION="${PROJECT_VERSION}")
target_link_libraries(gpdial_python PRIVATE gpdial_app_jobs gpdial_gp_regression)

file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} gpdial/*.py)
foreach(module IN LISTS modules)
  configure_file(${module} ${module} COPYONLY)
endforeach()

if(SKBUILD)
  install(TARGETS gpdial_python DESTINATION gpdial COMPONENT python)
  install(TARGETS gpdial_app DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT python)
endif()
