gpdial_add_library(LINK PUBLIC gpdial_support PRIVATE csv::csv)
