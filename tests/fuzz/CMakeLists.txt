# The targets, on a library whose arenas let a sanitizer see each allocation.
file(GLOB target_sources CONFIGURE_DEPENDS *.c)
add_library(fuzz_targets STATIC ${target_sources}
            "$<FILTER:$<TARGET_OBJECTS:totum_objects>,EXCLUDE,/base/arena\\.c>")
add_dependencies(fuzz_targets totum_objects)
target_include_directories(fuzz_targets PUBLIC ../../include ../../src ..)
target_compile_definitions(fuzz_targets PRIVATE TESTS_FOLDER="${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(fuzz_targets PUBLIC ${TOTUM_LIBRARIES} stdc++)

# Run by python/test_fuzz_replay.py.
add_executable(fuzz_replay main/replay.c)
target_link_libraries(fuzz_replay PRIVATE fuzz_targets)

if(TOTUM_SANITIZE MATCHES fuzzer)
  add_executable(fuzzer main/fuzzer.c)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
