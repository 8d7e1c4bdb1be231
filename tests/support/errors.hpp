#pragma once

#include <gmock/gmock.h>

/// Expects `statement` to throw a `type` whose message contains `text`.
#define EXPECT_ERROR(statement, type, text) \
  EXPECT_THAT([&] { statement; }, testing::ThrowsMessage<type>(testing::HasSubstr(text)))
