gpdial_add_library(LINK PUBLIC gpdial_dialogue_search PRIVATE ${STEMMER_LIBRARY})
target_include_directories(gpdial_language SYSTEM PRIVATE ${STEMMER_INCLUDE_DIR})
