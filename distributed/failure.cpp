#include "distributed/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <new>
#include <type_traits>

#include "core/interruption.hpp"
#include "direct/factorisation.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::distributed {
namespace {

template <class Exception>
bool holds(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const Exception&) {
    return true;
  } catch (...) {
    return false;
  }
}

template <class Exception>
std::exception_ptr rebuilt(const std::string& message) {
  if constexpr (std::is_base_of_v<Error, Exception>) {
    return std::make_exception_ptr(Exception(message));
  } else {
    return std::make_exception_ptr(Exception{});
  }
}

/// How a type of exception is recognised on one rank, and made again on the others.
struct Kind {
  bool (*matches)(const std::exception_ptr&);
  std::exception_ptr (*make)(const std::string& message);
};

template <class... Exceptions>
constexpr std::array kinds_of{Kind{holds<Exceptions>, rebuilt<Exceptions>}...};

/// Of two that arise at once, the earlier is thrown. An exception that is none of these comes before them all.
constexpr auto kinds = kinds_of<RankError, DeviceError, Interrupted, Cancelled, InvalidArgument, FileError, WriteError,
                                OutOfMemory, Error, factor::Abandoned>;

/// A code begins with this, or else with its kind's place in `kinds`, counted from 1.
constexpr char foreign = 0;

std::string message_of(const std::exception_ptr& exception) {
  try {
    std::rethrow_exception(exception);
  } catch (const std::exception& e) {
    return e.what();
  } catch (...) {
    return "an exception of an unknown type";
  }
}

}  // namespace

std::string encoded(const std::exception_ptr& exception) {
  if (!exception) return "";
  if (holds<std::bad_alloc>(exception)) return encoded(rebuilt<OutOfMemory>("out of memory on the host"));
  const auto kind = std::ranges::find_if(kinds, [&](const Kind& each) { return each.matches(exception); });
  return (kind == kinds.end() ? foreign : static_cast<char>(kind - kinds.begin() + 1)) + message_of(exception);
}

std::exception_ptr agreed_exception(const std::vector<std::string>& of_ranks, const std::exception_ptr& own) {
  if (encoded(own).starts_with(foreign)) return own;
  const auto precedence = [](const std::string& code) { return code.empty() ? std::ssize(kinds) + 1 : code.front(); };
  const auto first = std::ranges::min_element(of_ranks, {}, precedence);
  std::string message = first->substr(1);
  const bool is_unanimous = std::ranges::count(of_ranks, *first) == std::ssize(of_ranks);
  if (!is_unanimous) message = fmt::format("rank {}: {}", first - of_ranks.begin(), message);
  return first->front() == foreign ? rebuilt<RankError>(message) : kinds[first->front() - 1].make(message);
}

}  // namespace krylith::detail::distributed
