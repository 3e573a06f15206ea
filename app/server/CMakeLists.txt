# One unity batch parses Asio and Beast once for all sources but websocket.cpp, which is as slow as the rest together.
gpdial_add_library(OPTIMISE 1 SEPARATE websocket.cpp LINK PUBLIC gpdial_embed)
gpdial_bundle(gpdial_app_server app/server/page.hpp page_files ${CMAKE_CURRENT_SOURCE_DIR}/page /)
# Asio 1.74 only finds GCC's coroutines by itself. These are given to GCC too, as clang-tidy reads its commands.
target_compile_definitions(gpdial_app_server PRIVATE BOOST_ASIO_HAS_CO_AWAIT BOOST_ASIO_HAS_STD_COROUTINE)
# GCC warns that the thread sanitiser cannot follow Asio's fences.
target_compile_options(gpdial_app_server PRIVATE $<$<CXX_COMPILER_ID:GNU>:-Wno-tsan>)
