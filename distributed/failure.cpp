#include "distributed/failure.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <new>

#include "core/interruption.hpp"
#include "direct/factorisation.hpp"
#include "krylith/error.hpp"

namespace krylith::detail::distributed {
namespace {

/// Of two that arise at once, the earlier is thrown.
enum Kind : char {
  foreign,
  rank,
  device,
  interrupted,
  cancelled,
  argument,
  file,
  write,
  memory,
  error,
  abandoned,
  none
};

Kind kind_of(const std::string& code) { return code.empty() ? none : static_cast<Kind>(code.front()); }

Kind kind_of(const Error& e) {
  if (dynamic_cast<const RankError*>(&e) != nullptr) return rank;
  if (dynamic_cast<const DeviceError*>(&e) != nullptr) return device;
  if (dynamic_cast<const Cancelled*>(&e) != nullptr) return cancelled;
  if (dynamic_cast<const InvalidArgument*>(&e) != nullptr) return argument;
  if (dynamic_cast<const FileError*>(&e) != nullptr) return file;
  if (dynamic_cast<const WriteError*>(&e) != nullptr) return write;
  return dynamic_cast<const OutOfMemory*>(&e) != nullptr ? memory : error;
}

std::exception_ptr exception_of(Kind kind, const std::string& message) {
  switch (kind) {
    case foreign:
    case rank:
      return std::make_exception_ptr(RankError(message));
    case device:
      return std::make_exception_ptr(DeviceError(message));
    case interrupted:
      return std::make_exception_ptr(Interrupted{});
    case cancelled:
      return std::make_exception_ptr(Cancelled(message));
    case argument:
      return std::make_exception_ptr(InvalidArgument(message));
    case file:
      return std::make_exception_ptr(FileError(message));
    case write:
      return std::make_exception_ptr(WriteError(message));
    case memory:
      return std::make_exception_ptr(OutOfMemory(message));
    case abandoned:
      return std::make_exception_ptr(factor::Abandoned{});
    default:
      return std::make_exception_ptr(Error(message));
  }
}

}  // namespace

std::string encoded(const std::exception_ptr& exception) {
  const auto code = [](Kind kind, const char* message = "") { return std::string(1, kind) + message; };
  try {
    if (exception) std::rethrow_exception(exception);
    return "";
  } catch (const Error& e) {
    return code(kind_of(e), e.what());
  } catch (const Interrupted&) {
    return code(interrupted);
  } catch (const factor::Abandoned&) {
    return code(abandoned);
  } catch (const std::bad_alloc&) {
    return code(memory, "out of memory on the host");
  } catch (const std::exception& e) {
    return code(foreign, e.what());
  } catch (...) {
    return code(foreign, "an exception of an unknown type");
  }
}

std::exception_ptr agreed_exception(const std::vector<std::string>& of_ranks, const std::exception_ptr& own) {
  if (kind_of(encoded(own)) == foreign) return own;
  const auto first = std::ranges::min_element(of_ranks, {}, [](const std::string& code) { return kind_of(code); });
  const std::string message = first->substr(1);
  const bool is_unanimous = std::ranges::count(of_ranks, *first) == std::ssize(of_ranks);
  return exception_of(kind_of(*first),
                      is_unanimous ? message : fmt::format("rank {}: {}", first - of_ranks.begin(), message));
}

}  // namespace krylith::detail::distributed
