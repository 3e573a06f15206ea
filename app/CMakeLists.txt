add_executable(gpdial_app)
gpdial_add_sources(gpdial_app OPTIMISE 1 BATCH_SIZE 20 SEPARATE command.cpp
                   LINK PRIVATE gpdial_app_jobs gpdial_gp_regression gpdial_app_server CLI11::CLI11 PkgConfig::libedit)
set_target_properties(gpdial_app PROPERTIES OUTPUT_NAME gpdial RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_compile_definitions(gpdial_app PRIVATE GPDIAL_VERSION="${PROJECT_VERSION}")
install(TARGETS gpdial_app)
