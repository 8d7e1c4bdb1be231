#pragma once

#include <exception>
#include <string>
#include <vector>

// How an exception travels between ranks.

namespace krylith::detail::distributed {

/// Its kind and its message. Empty for null.
std::string encoded(const std::exception_ptr& exception);

/// Given each rank's `encoded` exception, returns the same on all of them, since they must all recover in the same way.
/// An exception that isn't Krylith's goes on as it is where it arose, and nothing in Krylith recovers from it.
std::exception_ptr agreed_exception(const std::vector<std::string>& of_ranks, const std::exception_ptr& own);

}  // namespace krylith::detail::distributed
