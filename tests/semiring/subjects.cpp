#include "subject_list.hpp"

std::vector<krylith::test::Subject> krylith::test::subjects() { return list_subjects(); }
