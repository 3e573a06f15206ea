gpdial_add_library(BATCH_SIZE 9 SEPARATE simd.cpp
                   LINK PUBLIC gpdial_support Eigen3::Eigen
                        PRIVATE PkgConfig::highway PkgConfig::nlopt PkgConfig::openblas)
# Highway includes simd.cpp once for each instruction set. -O3 takes effect only without the -O2 precompiled header.
set_source_files_properties(simd.cpp PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-O3> SKIP_PRECOMPILE_HEADERS ON)
