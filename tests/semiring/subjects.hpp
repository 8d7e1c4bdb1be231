#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "krylith/pattern.hpp"

// Products with their types erased, so that nvcc compiles the kernels but not the tests.

namespace krylith::test {

enum class Way { apply, apply_add, apply_transposed, apply_transposed_add };

struct ErasedProduct {
  std::function<void(Way, const void* x, std::size_t x_size, void* y, std::size_t y_size)> run;
  std::function<ErasedProduct()> packed;
  std::int64_t bytes;
};

using SomePattern =
    std::variant<Pattern<>, Pattern<std::uint32_t>, Pattern<std::int64_t>, Pattern<std::uint64_t, std::uint64_t>>;

/// An element type with its operation.
struct Subject {
  std::string name;
  std::size_t size;
  bool transposes;
  std::vector<std::byte> identity;

  /// Writes the element that `seed` stands for.
  std::function<void(std::uint64_t seed, std::byte* element)> make_element;

  /// sum += (the value of `entry`) x, with none of the library's code.
  std::function<void(std::byte* sum, std::int64_t entry, const std::byte* x)> accumulate;

  std::function<ErasedProduct(const SomePattern&)> make_product;
};

/// The first is XOR on 64 bits.
std::vector<Subject> subjects();

}  // namespace krylith::test
