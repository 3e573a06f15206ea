gpdial_add_library(BATCH_SIZE 6 LINK PUBLIC gpdial_gp)
