#include "console.hpp"

#include <fmt/format.h>

#include <cerrno>
#include <cstring>
#include <iostream>

#include "krylith/error.hpp"
#include "progress.hpp"
#include "ranks.hpp"

namespace krylith::cli {

void print(std::string_view text) {
  if (!ranks::is_first()) return;
  progress::clear();
  if (!(std::cout << text << std::flush)) {
    throw WriteError(fmt::format("can't write to standard output: {}", std::strerror(errno)));
  }
}

void note(std::string_view message) {
  if (!ranks::is_first()) return;
  progress::clear();
  std::cerr << "krylith: " << message << '\n';
}

}  // namespace krylith::cli
