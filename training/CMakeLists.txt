gpdial_add_library(OPTIMISE 1 BATCH_SIZE 9
                   LINK PUBLIC gpdial_policies gpdial_simulator gpdial_catalogue_import gpdial_language_nlu)
