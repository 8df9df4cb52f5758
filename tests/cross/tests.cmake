# The tests that are worth an emulator's time. The target cross_tests builds them, and they have the
# label "cross".
set(TOTUM_NATIVE_BUILD "" CACHE PATH "A build for this machine, to compare answers with")

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/unit unit/kernel_*.c)
list(TRANSFORM programs REPLACE "\\.c$" "")
list(APPEND programs api_accumulator_forms api_promises) # frozen bytes; the host's float mode
add_custom_target(cross_tests)
add_dependencies(cross_tests totum case_runner ${programs})

add_test(NAME same_bits COMMAND bash ${CMAKE_CURRENT_LIST_DIR}/test_same_bits.sh
         ${TOTUM_NATIVE_BUILD} ${CMAKE_CROSSCOMPILING_EMULATOR} $<TARGET_FILE:totum>
         WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})
set_tests_properties(${programs} cases_scalar cases_neon same_bits PROPERTIES LABELS cross)
