gpdial_add_library(BATCH_SIZE 20 LINK PUBLIC gpdial_support_table PRIVATE PkgConfig::gumbo)
