gpdial_add_library(BATCH_SIZE 8 LINK PUBLIC gpdial_gp gpdial_dialogue)
