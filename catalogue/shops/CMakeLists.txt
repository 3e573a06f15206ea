gpdial_add_library(OPTIMISE 1 LINK PUBLIC gpdial_catalogue)
