gpdial_add_library(BATCH_SIZE 20 SEPARATE json.cpp
                   LINK PUBLIC fmt::fmt Boost::headers Threads::Threads
                        PRIVATE yaml-cpp::yaml-cpp ICU::uc PkgConfig::rapidjson PkgConfig::sodium PkgConfig::uchardet
                                PkgConfig::xxhash)
gpdial_bundle(gpdial_support support/files.hpp bundled_files ${PROJECT_SOURCE_DIR}/configs bundled:/)
