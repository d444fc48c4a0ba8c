hpcdeck_layer(desktop ui/desktop)
set_target_properties(desktop PROPERTIES AUTOMOC ON)
target_link_libraries(desktop PUBLIC models Qt6::Widgets PkgConfig::vterm PRIVATE Qt6::Svg Qt6::DBus)
target_precompile_headers(desktop PRIVATE <QtWidgets>)
file(GLOB icons CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/resources/icons/*.svg")
qt_add_resources(desktop icons PREFIX / BASE "${PROJECT_SOURCE_DIR}/resources" FILES ${icons}
  "${PROJECT_SOURCE_DIR}/resources/desktop/style.qss")

hpcdeck_layer(terminal ui/terminal)
target_link_libraries(terminal PUBLIC models ftxui)
target_precompile_headers(terminal REUSE_FROM core)
