#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <complex>
#include <cstdio>
#include <new>
#include <sstream>

#include "krylith.h"
#include "krylith/error.hpp"

// What the functions of krylith.h share.

namespace krylith::c {

/// Of a fixed size, so that reporting a failure can't fail.
inline thread_local std::array<char, 2048> message;

inline krylith_code fail(krylith_code code, const char* cause) {
  std::snprintf(message.data(), message.size(), "%s", cause);
  return code;
}

template <class Work>
krylith_code guarded(const Work& work) {
  try {
    return work();
  } catch (const InvalidArgument& error) {
    return fail(KRYLITH_INVALID_ARGUMENT, error.what());
  } catch (const FileError& error) {
    return fail(KRYLITH_FILE_ERROR, error.what());
  } catch (const OutOfMemory& error) {
    return fail(KRYLITH_OUT_OF_MEMORY, error.what());
  } catch (const std::bad_alloc&) {
    return fail(KRYLITH_OUT_OF_MEMORY, "out of memory on the host");
  } catch (const DeviceError& error) {
    return fail(KRYLITH_DEVICE_ERROR, error.what());
  } catch (const std::exception& error) {
    return fail(KRYLITH_INTERNAL_ERROR, error.what());
  } catch (...) {
    return fail(KRYLITH_INTERNAL_ERROR, "an unknown exception");
  }
}

template <class T>
T& present(T* pointer, std::string_view name) {
  if (pointer == nullptr) throw InvalidArgument(fmt::format("{} is null", name));
  return *pointer;
}

[[noreturn]] inline void refuse(std::string_view member, int value, std::string_view choices) {
  throw InvalidArgument(fmt::format("A.{} is {}, but must be {}", member, value, choices));
}

/// Calls set(name, value) for each "name=value".
template <class Set>
void for_each_setting(const char* settings, const Set& set) {
  if (settings == nullptr) return;
  std::string text = settings;
  std::ranges::replace(text, ',', ' ');
  for (const std::string_view spaced : {" =", "= "}) {  // Fortran pads the numbers that it writes
    for (std::size_t at = 0; (at = text.find(spaced)) != std::string::npos;) text.erase(at + spaced.find(' '), 1);
  }
  std::istringstream words(text);
  for (std::string word; words >> word;) {
    const std::size_t sign = word.find('=');
    if (sign == std::string::npos)
      throw InvalidArgument(fmt::format("the option \"{}\" must be written as name=value", word));
    set(word.substr(0, sign), word.substr(sign + 1));
  }
}

/// Calls work(T{}, I{}) with A's types, once they and its base are checked.
template <class Work>
auto with_types(const krylith_csr& A, const Work& work) {
  const auto with_index = [&](auto scalar) {
    if (A.index_base != 0 && A.index_base != 1) refuse("index_base", A.index_base, "0 or 1");
    if (A.index_type == KRYLITH_INT64) return work(scalar, std::int64_t{});
    if (A.index_type != KRYLITH_INT32) refuse("index_type", A.index_type, "KRYLITH_INT32 or KRYLITH_INT64");
    return work(scalar, std::int32_t{});
  };
  switch (A.scalar_type) {
    case KRYLITH_DOUBLE:
      return with_index(double{});
    case KRYLITH_FLOAT:
      return with_index(float{});
    case KRYLITH_COMPLEX_DOUBLE:
      return with_index(std::complex<double>{});
    case KRYLITH_COMPLEX_FLOAT:
      return with_index(std::complex<float>{});
    default:
      refuse("scalar_type", A.scalar_type,
             "KRYLITH_DOUBLE, KRYLITH_FLOAT, KRYLITH_COMPLEX_DOUBLE or KRYLITH_COMPLEX_FLOAT");
  }
}

}  // namespace krylith::c
