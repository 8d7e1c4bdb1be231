krylith_test(gallery applications_test.cpp gallery_test.cpp)
# The meshes are checked against their points, which only private headers give.
target_include_directories(test_gallery PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_definitions(test_gallery PRIVATE $<TARGET_PROPERTY:krylith_core,INTERFACE_COMPILE_DEFINITIONS>)
target_compile_options(test_gallery PRIVATE -Wno-unknown-pragmas)
