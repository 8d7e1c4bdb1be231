#pragma once

#include <string>
#include <string_view>
#include <vector>

// The pieces of a page. Only an argument named `html` is taken as markup: all others stay text, whatever they hold.

namespace krylith::cli::markup {

std::string escaped(std::string_view text);

/// Nothing, if `html` is empty.
std::string section(std::string_view heading, std::string_view html, std::string_view caption = "");

std::string preformatted(std::string_view text);

/// Each row has a label and a text.
std::string definitions(const std::vector<std::vector<std::string>>& rows);

/// The first row is the heading. `alignments` has an l or an r for each column.
std::string table(std::string_view alignments, const std::vector<std::vector<std::string>>& rows);

/// It needs no other file, and can neither load nor run anything.
std::string page(std::string_view title, std::string_view html);

}  // namespace krylith::cli::markup
