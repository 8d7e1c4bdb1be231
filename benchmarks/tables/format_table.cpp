#include "tables/format_table.hpp"

#include <fmt/format.h>

#include "krylith/dia.hpp"
#include "krylith/error.hpp"
#include "krylith/hyb.hpp"
#include "race.hpp"

namespace bench {
namespace {

constexpr double most_slots_an_entry = 1.5;

}  // namespace

FormatTable::FormatTable(const Platform& platform)
    : platform_(platform),
      table_("Formats",
             "Each format that takes at most 1.5 slots an entry, with its default options, and CSR's transposition. "
             "The costs of\n"
             "converting from CSR and back are in the baseline's CSR products. Theirs is the baseline's best in the "
             "same format.",
             {{"Slots", 5}, {"From CSR", 8}, {"Back", 6}, {"Time, µs", 9}, {"Theirs, µs", 10}, {"By", 5}}) {}

void FormatTable::add(const Problem& problem) {
  const Matrix& A = problem.A;
  const kl::Executor& exec = A.executor();
  const Vector reference_x = random_vector(A.cols(), 1);
  const Vector expected = problem.reference * reference_x;
  const Vector x = reference_x.to(exec);
  Vector y = Vector::uninitialized(exec, A.rows());

  const Product baseline = platform_.product(A, x, y);
  const double one_product = median_seconds_back_to_back(exec, [&] { baseline(x, y); });
  const auto cost = [&](const std::function<void()>& convert) {
    return fmt::format("{:.1f}", median_seconds(exec, convert, [] {}) / one_product);
  };

  const auto add_format = [&](const auto& convert) {
    std::optional<decltype(convert())> copy;
    try {
      copy = convert();
    } catch (const kl::InvalidArgument&) {
      return;  // it would be nearly all padding
    }
    const double slots = static_cast<double>(copy->values().size()) / static_cast<double>(A.nnz());
    if (slots > most_slots_an_entry) return;

    Row row{.matrix = problem.name,
            .contender = copy->name(),
            .cells = {fmt::format("{:.2f}", slots), cost(convert), cost([&] { kl::to_csr(*copy); })},
            .fault = ""};
    std::vector<Algorithm> theirs;
    if constexpr (std::constructible_from<Shared, decltype(*copy)>) theirs = platform_.algorithms(*copy, x, y);
    race(row, *copy, theirs, x, y, [&] { return check_product(y, expected); });
    table_.add(row);
  };
  add_format([&] { return kl::to_coo(A); });
  add_format([&] { return kl::to_ell(A); });
  add_format([&] { return kl::to_sell(A); });
  add_format([&] { return kl::to_dia(A); });
  add_format([&] { return kl::to_hyb(A); });
  add_format([&] { return kl::to_bsr(A); });

  const Matrix flipped = kl::transpose(A);
  Row row{.matrix = problem.name,
          .contender = "transposed",
          .cells = {"", cost([&] { kl::transpose(A); }), cost([&] { kl::transpose(flipped); })},
          .fault = ""};
  const kl::Operator<double> flipped_back(exec, A.rows(), A.cols(), [&](const Vector& input, Vector& output) {
    flipped.apply(input, output, kl::Op::transpose);
  });
  race(row, flipped_back, {}, x, y, [&] { return check_product(y, expected); });
  table_.add(row);
}

}  // namespace bench
