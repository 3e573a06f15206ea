# gpdial::gpdial embeds a policy. With COMPONENTS gp, gpdial::gp is the regression library.
include(${CMAKE_CURRENT_LIST_DIR}/embedding.cmake)
if("gp" IN_LIST gpdial_FIND_COMPONENTS AND NOT TARGET gpdial::gp)
  include(${CMAKE_CURRENT_LIST_DIR}/dependencies.cmake)
  include(${CMAKE_CURRENT_LIST_DIR}/gp.cmake)
endif()
