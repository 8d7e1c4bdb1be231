krylith_test(gallery gallery_test.cpp)
# The mesh is checked against a search of all pairs of its points, which only a private header gives.
target_include_directories(test_gallery PRIVATE ${PROJECT_SOURCE_DIR})
