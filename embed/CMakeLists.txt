gpdial_add_library(SEPARATE message.cpp
                   LINK PUBLIC gpdial_policies gpdial_language_nlu gpdial_language_nlg PRIVATE simdjson::simdjson)
