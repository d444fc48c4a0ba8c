hpcdeck_layer(commands app/commands)
target_link_libraries(commands PUBLIC models PRIVATE terminal CLI11::CLI11)
target_precompile_headers(commands REUSE_FROM core)
target_compile_definitions(commands PRIVATE HPCDECK_VERSION="${PROJECT_VERSION}")

add_executable(hpcdeck main.cpp)
target_link_libraries(hpcdeck PRIVATE commands)

add_executable(hpcdeck-gui gui_main.cpp)
target_link_libraries(hpcdeck-gui PRIVATE desktop)
target_compile_definitions(hpcdeck-gui PRIVATE HPCDECK_VERSION="${PROJECT_VERSION}")
