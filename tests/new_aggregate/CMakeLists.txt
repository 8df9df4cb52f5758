# The command and the case runner as they would be with the example aggregate, for
# cli/test_new_aggregate.sh. Only its one file and the registry are compiled for them: the rest is
# the library's own objects, so the test fails if a new aggregate comes to need a third place.
set(rows function/rows/further_aggregates.inc)
set(example ${PROJECT_SOURCE_DIR}/examples/aggregate_bit_or)
file(GENERATE OUTPUT overlay/${rows}
     CONTENT "#include \"${PROJECT_SOURCE_DIR}/src/${rows}\"\n#include \"${example}.inc\"\n")

add_library(bit_or_objects OBJECT ${example}.c ${PROJECT_SOURCE_DIR}/src/function/registry.c)
target_include_directories(bit_or_objects PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/overlay)
target_link_libraries(bit_or_objects PUBLIC totum_objects)

foreach(program totum case_runner)
  add_executable(bit_or_${program} $<TARGET_OBJECTS:${program}>
                 "$<FILTER:$<TARGET_OBJECTS:totum_objects>,EXCLUDE,/function/registry\\.c>")
  target_link_libraries(bit_or_${program} PRIVATE bit_or_objects)
  set_target_properties(bit_or_${program} PROPERTIES LINKER_LANGUAGE CXX)
endforeach()
