#pragma once

#include <string>

namespace krylith::detail {

/// Overwrites a table's comments with spaces, so that its lines keep their numbers. What a spreadsheet shows in place
/// of a value, such as ####, is left in to be refused.
void erase_comments(std::string& table);

}  // namespace krylith::detail
