#pragma once

#include <string>
#include <string_view>

namespace krylith::detail {

/// All the memory that this process may have, in bytes: the machine's, or its cgroup's limit if that is lower.
double host_capacity();

/// Throws OutOfMemory if `what` needs more than that, so that hopeless work isn't begun. `bytes` is a double so that no
/// product of sizes can wrap.
void check_host_capacity(std::string_view what, double bytes);

/// An ending for the message of an OutOfMemory, which names the cgroup's limit. Empty if there is none.
std::string remark_on_memory_limit();

}  // namespace krylith::detail
