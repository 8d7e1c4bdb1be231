#pragma once

#include <gtest/gtest.h>

#include <string>

namespace krylith::test {

// GoogleMock's ThrowsMessage does this too, but instantiates a whole matcher at every use, which is slow to compile.
template <class Expected, class Statement>
testing::AssertionResult throws(const Statement& statement, const std::string& text) {
  try {
    statement();
  } catch (const Expected& error) {
    return testing::IsSubstring("the text expected", "the message", text, std::string(error.what()));
  }
  return testing::AssertionFailure() << "nothing was thrown";
}

}  // namespace krylith::test

/// Expects `statement` to throw a `type` whose message contains `text`.
#define EXPECT_ERROR(statement, type, text) EXPECT_TRUE(krylith::test::throws<type>([&] { statement; }, text))
