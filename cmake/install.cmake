# What `cmake --install` gives, in three components. No installed file names the prefix, so the
# tree can be moved.

include(GNUInstallDirs)
include(CMakePackageConfigHelpers)

set(data ${CMAKE_INSTALL_DATADIR})
install(TARGETS totum COMPONENT command)
install(FILES share/totum.1 DESTINATION ${CMAKE_INSTALL_MANDIR}/man1 COMPONENT command)
install(FILES share/totum.bash DESTINATION ${data}/bash-completion/completions RENAME totum
        COMPONENT command)
install(FILES share/_totum DESTINATION ${data}/zsh/site-functions COMPONENT command)
install(FILES share/functions_totum.yaml DESTINATION ${data}/totum COMPONENT command)

install(TARGETS totum_shared totum_static EXPORT totum
        LIBRARY COMPONENT library NAMELINK_COMPONENT development
        ARCHIVE COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES include/totum.h TYPE INCLUDE COMPONENT development)

# find_package(totum) gives totum::totum and totum::static.
set_target_properties(totum_shared PROPERTIES EXPORT_NAME totum)
set_target_properties(totum_static PROPERTIES EXPORT_NAME static)
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/totum)
install(EXPORT totum NAMESPACE totum:: FILE totumConfig.cmake DESTINATION ${package_folder}
        COMPONENT development)
write_basic_package_version_file(totumConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/totumConfigVersion.cmake DESTINATION ${package_folder}
        COMPONENT development)

cmake_path(RELATIVE_PATH CMAKE_INSTALL_PREFIX BASE_DIRECTORY ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig
           OUTPUT_VARIABLE pkgconfig_to_prefix)
cmake_path(RELATIVE_PATH CMAKE_INSTALL_FULL_INCLUDEDIR BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX}
           OUTPUT_VARIABLE prefix_to_include)
list(JOIN TOTUM_LINK_NAMES " -l" private_libraries)
configure_file(cmake/totum.pc.in totum.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/totum.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig
        COMPONENT development)
