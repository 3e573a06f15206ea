# The shared library for embedding, and the install rules. The prefix can be moved afterwards.
include(CMakePackageConfigHelpers)

add_library(gpdial_shared SHARED $<TARGET_OBJECTS:gpdial_embed>)
target_link_libraries(gpdial_shared PRIVATE gpdial_embed)
target_include_directories(gpdial_shared INTERFACE $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(gpdial_shared PROPERTIES OUTPUT_NAME gpdial EXPORT_NAME gpdial VERSION ${PROJECT_VERSION}
                                               SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
if(NOT APPLE)
  # Hidden visibility alone would still export the standard library's templates.
  target_link_options(gpdial_shared PRIVATE LINKER:--version-script=${CMAKE_CURRENT_LIST_DIR}/exports.map)
  set_target_properties(gpdial_shared PROPERTIES LINK_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/exports.map)
endif()

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/gpdial)
write_basic_package_version_file(gpdialConfigVersion.cmake COMPATIBILITY SameMinorVersion)
file(RELATIVE_PATH libraries_to_headers ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/gpdial.pc.in gpdial.pc @ONLY)

install(TARGETS gpdial_shared EXPORT gpdial)
install(EXPORT gpdial NAMESPACE gpdial:: FILE embedding.cmake DESTINATION ${package_directory})
install(FILES cmake/gpdialConfig.cmake cmake/dependencies.cmake DESTINATION ${package_directory})
install(FILES embed/gpdial.h embed/gpdial.hpp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpdial)
install(FILES ${PROJECT_BINARY_DIR}/gpdialConfigVersion.cmake DESTINATION ${package_directory})
install(FILES ${PROJECT_BINARY_DIR}/gpdial.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

# The component gp: static libraries, which bring their own dependencies along.
set_target_properties(gpdial_gp_regression PROPERTIES EXPORT_NAME gp)
target_compile_features(gpdial_support PUBLIC cxx_std_23)
install(TARGETS gpdial_support gpdial_support_table gpdial_gp gpdial_gp_regression EXPORT gp
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpdial)
install(EXPORT gp NAMESPACE gpdial:: FILE gp.cmake DESTINATION ${package_directory})
install(DIRECTORY support gp DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/gpdial FILES_MATCHING PATTERN *.hpp)
