# libtotum: one set of objects, packaged as a shared and as a static library.

find_package(Threads REQUIRED)
find_library(UTF8PROC_LIBRARY utf8proc REQUIRED)
find_library(PROTOBUF_C_LIBRARY protobuf-c REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)
set(TOTUM_LIBRARIES Threads::Threads m ${PROTOBUF_C_LIBRARY} ${UTF8PROC_LIBRARY})
foreach(codec brotlidec deflate lz4 z zstd)
  find_library(${codec}_LIBRARY ${codec} REQUIRED)
  list(APPEND TOTUM_LIBRARIES ${${codec}_LIBRARY})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.c src/*.cpp)

# Protobuf readers are made while configuring, so that linters find their headers without a build.
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
file(GLOB_RECURSE protos CONFIGURE_DEPENDS src/*.proto)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${protos})
execute_process(COMMAND ${PROTOC_C} -I${PROJECT_SOURCE_DIR}/src --c_out=${generated} ${protos}
                COMMAND_ERROR_IS_FATAL ANY)
foreach(proto ${protos})
  file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR}/src ${proto})
  string(REGEX REPLACE "proto$" "pb-c.c" name ${name})
  list(APPEND sources ${generated}/${name})
  # protoc-c initialises a oneof that starts with bytes by a bare {0}.
  set_source_files_properties(${generated}/${name} PROPERTIES COMPILE_OPTIONS -Wno-missing-braces)
endforeach()

# A kernel file's suffix names the instructions that it may use.
set(avx2_flags -mavx2 -mfma -mbmi -mbmi2 -mlzcnt -mpopcnt -mpclmul)
set(avx512_flags ${avx2_flags} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
set(vbmi2_flags ${avx512_flags} -mavx512vbmi -mavx512vbmi2)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  set(levels avx2 avx512 vbmi2)
elseif(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(levels neon)
endif()
foreach(level avx2 avx512 vbmi2 neon)
  file(GLOB level_sources CONFIGURE_DEPENDS src/kernel/*_${level}.c)
  if(level IN_LIST levels)
    set_source_files_properties(${level_sources} PROPERTIES COMPILE_OPTIONS "${${level}_flags}")
  else()
    list(FILTER sources EXCLUDE REGEX "_${level}\\.c$")
  endif()
endforeach()

add_library(totum_objects OBJECT ${sources})
target_include_directories(totum_objects PUBLIC include src)
target_include_directories(totum_objects SYSTEM PRIVATE ${generated})
target_link_libraries(totum_objects PUBLIC ${TOTUM_LIBRARIES})

add_library(totum_shared SHARED $<TARGET_OBJECTS:totum_objects>)
target_include_directories(totum_shared INTERFACE include)
target_link_libraries(totum_shared PRIVATE ${TOTUM_LIBRARIES})
set_target_properties(totum_shared PROPERTIES OUTPUT_NAME totum LINKER_LANGUAGE CXX
                      VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The archive holds one object whose inner names are local, so none can clash with a host's.
set(whole_object ${CMAKE_CURRENT_BINARY_DIR}/totum.o)
add_custom_command(
  OUTPUT ${whole_object}
  COMMAND ${CMAKE_LINKER} -r --force-group-allocation -o ${whole_object}
          $<TARGET_OBJECTS:totum_objects>
  COMMAND ${CMAKE_OBJCOPY} --localize-hidden ${whole_object}
  DEPENDS totum_objects $<TARGET_OBJECTS:totum_objects>
  COMMAND_EXPAND_LISTS)
add_library(totum_static STATIC ${whole_object})
target_include_directories(totum_static INTERFACE include)
target_link_libraries(totum_static INTERFACE ${TOTUM_LIBRARIES} stdc++)
set_target_properties(totum_static PROPERTIES OUTPUT_NAME totum LINKER_LANGUAGE C)
