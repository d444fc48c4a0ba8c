hpcdeck_layer(models models)
set_target_properties(models PROPERTIES AUTOMOC ON)
target_link_libraries(models PUBLIC maintenance)
target_precompile_headers(models REUSE_FROM core)
