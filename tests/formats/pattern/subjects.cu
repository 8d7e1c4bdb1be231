#include "krylith/semiring.cuh"
#include "subject_list.hpp"

std::vector<krylith::test::Subject> krylith::test::subjects() { return list_subjects(); }

namespace {

struct ForTheHost {
  float value;
};

ForTheHost operator+(ForTheHost a, ForTheHost b) { return {a.value + b.value}; }

}  // namespace

void krylith::test::make_product_for_the_host(const Pattern<>& A) { const PatternProduct<ForTheHost> product(A); }
