# A wheel for machines that lack the libraries, which `./dev dist` asks for by naming their Debian
# packages in TOTUM_CARRIED_PACKAGES. auditwheel then copies in those that the extension needs.

# The command holds its own. auditwheel would put a Python script in its place, which is slow to
# start and does not find the command after `pip install --user`.
list(TRANSFORM TOTUM_DEPENDENCIES REPLACE ".+" "-l:lib\\0.a" OUTPUT_VARIABLE archives)
target_link_libraries(totum PRIVATE ${archives})
target_link_options(totum PRIVATE LINKER:--as-needed)

foreach(name ${TOTUM_CARRIED_PACKAGES})
  file(REAL_PATH /usr/share/doc/${name}/copyright notice)
  string(REGEX REPLACE "-dev$" "" name ${name})
  install(FILES ${notice} DESTINATION ${SKBUILD_METADATA_DIR}/licenses/${name} COMPONENT python)
endforeach()
