#include "table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iostream>

namespace bench {

Table::Table(std::string_view title, std::string_view legend, const std::vector<Column>& columns)
    : columns_{{"Matrix", 15, Align::left}, {"Contender", 16, Align::left}} {
  columns_.insert(columns_.end(), columns.begin(), columns.end());
  columns_.push_back({"Speed-up", 8});

  std::vector<std::string> headings;
  std::vector<std::string> rules;
  for (const Column& column : columns_) {
    headings.emplace_back(column.heading);
    rules.push_back(std::string(column.width - 1, '-') + (column.align == Align::right ? ':' : '-'));
  }
  std::cout << "\n## " << title << "\n\n" << legend << "\n\n";
  print_line(headings);
  print_line(rules);
}

void Table::add(const Row& row) {
  std::vector<std::string> cells{row.matrix, row.contender};
  cells.insert(cells.end(), row.cells.begin(), row.cells.end());
  if (!row.fault.empty()) {
    cells.emplace_back("FAILED");
  } else {
    cells.push_back(row.speed_up ? fmt::format("{:.2f}", *row.speed_up) : "");
  }
  print_line(cells);
  rows_.push_back(row);
}

void Table::note(std::string_view matrix, std::string_view text) { notes_ += fmt::format("- {}: {}\n", matrix, text); }

bool Table::finish() const {
  struct Mean {
    std::string contender;
    double log_sum = 0;
    int count = 0;
  };
  std::vector<Mean> means;  // in the order of the rows
  std::string faults;
  for (const Row& row : rows_) {
    if (!row.fault.empty()) {
      faults += fmt::format("- {} on {}: {}\n", row.contender, row.matrix, row.fault);
    } else if (row.speed_up) {
      auto mean = std::ranges::find(means, row.contender, &Mean::contender);
      if (mean == means.end()) mean = means.insert(mean, {row.contender});
      mean->log_sum += std::log(*row.speed_up);
      ++mean->count;
    }
  }

  if (!notes_.empty()) std::cout << '\n' << notes_;
  if (!means.empty()) std::cout << "\nGeometric mean of the speed-ups:\n\n";
  for (const auto& [contender, log_sum, count] : means) {
    std::cout << fmt::format("- {}: {:.3f} over {} {}\n", contender, std::exp(log_sum / count), count,
                             count == 1 ? "matrix" : "matrices");
  }
  if (!faults.empty()) std::cout << "\nFailed checks:\n\n" << faults;
  std::cout << std::flush;
  return faults.empty();
}

void Table::print_line(const std::vector<std::string>& cells) const {
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const Column& column = columns_.at(i);
    std::cout << (column.align == Align::left ? fmt::format("| {:<{}} ", cells[i], column.width)
                                              : fmt::format("| {:>{}} ", cells[i], column.width));
  }
  std::cout << "|\n" << std::flush;
}

}  // namespace bench
