# What `cmake --install` copies, and the .deb that `cpack` makes of it.

include(GNUInstallDirs)
set(data ${CMAKE_INSTALL_DATADIR}/tenon)

install(TARGETS tenon)
install(DIRECTORY proto/tenon DESTINATION ${data}/proto)
install(DIRECTORY examples/support DESTINATION ${data}/examples PATTERN __pycache__ EXCLUDE)
install(DIRECTORY docs/ DESTINATION ${CMAKE_INSTALL_DOCDIR})
install(FILES packaging/tenon.service DESTINATION lib/systemd/system)
install(CODE "execute_process(COMMAND [[$<TARGET_FILE:tenon>]] config-schema
  OUTPUT_FILE [[${PROJECT_BINARY_DIR}/config.schema.json]] COMMAND_ERROR_IS_FATAL ANY)")
install(FILES ${PROJECT_BINARY_DIR}/config.schema.json DESTINATION ${data})

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_DIRECTORY ${PROJECT_BINARY_DIR}/package)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "Tenon maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "gRPC sidecar that runs agents and validates their answers")
set(CPACK_PACKAGE_DESCRIPTION
  "Tenon runs the model-and-tool loop for a backend in any language, and returns
a value that fits the caller's schema, or a typed reason why not.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION net)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "ca-certificates, passwd")
foreach(script postinst prerm postrm)
  list(APPEND CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA ${PROJECT_SOURCE_DIR}/packaging/debian/${script})
endforeach()
set(CPACK_DEBIAN_PACKAGE_CONTROL_STRICT_PERMISSION ON)
include(CPack)
