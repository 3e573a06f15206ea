gpdial_add_library(BATCH_SIZE 7 LINK PUBLIC gpdial_language)
