gpdial_add_library(SEPARATE log.cpp LINK PUBLIC gpdial_catalogue PRIVATE nlohmann_json::nlohmann_json)
