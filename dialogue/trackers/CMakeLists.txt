gpdial_add_library(LINK PUBLIC gpdial_dialogue)
