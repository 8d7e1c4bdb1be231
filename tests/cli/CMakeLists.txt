find_package(nlohmann_json 3.11 REQUIRED)

krylith_test(cli choice_test.cpp command.cpp failure_test.cpp files_test.cpp options_test.cpp products_test.cpp
             showing_test.cpp solve_test.cpp)
target_link_libraries(test_cli PRIVATE nlohmann_json::nlohmann_json)
add_dependencies(test_cli krylith_cli)
