#include <fmt/format.h>

#include <fstream>

#include "core/memory/host_capacity.hpp"
#include "io/formats/binary.hpp"
#include "io/formats/matio.hpp"
#include "io/formats/readers.hpp"
#include "io/formats/variables.hpp"
#include "io/streams/temporary_file.hpp"

namespace krylith::detail {
namespace {

/// Calls work(Number{}) with the type that is stored. Returns false if that is no number.
template <class Work>
bool with_number_type(matio_types type, const Work& work) {
  const auto as = [&](matio_types candidate, auto number) { return type == candidate && (work(number), true); };
  return as(MAT_T_DOUBLE, double{}) || as(MAT_T_SINGLE, float{}) || as(MAT_T_INT8, std::int8_t{}) ||
         as(MAT_T_UINT8, std::uint8_t{}) || as(MAT_T_INT16, std::int16_t{}) || as(MAT_T_UINT16, std::uint16_t{}) ||
         as(MAT_T_INT32, std::int32_t{}) || as(MAT_T_UINT32, std::uint32_t{}) || as(MAT_T_INT64, std::int64_t{}) ||
         as(MAT_T_UINT64, std::uint64_t{});
}

/// Element k of libmatio's data, which if complex is in two arrays. Null if there are none.
std::function<Value(std::int64_t)> values_in(const void* data, const matvar_t& variable) {
  const auto* const split = variable.isComplex != 0 ? static_cast<const mat_complex_split_t*>(data) : nullptr;
  const void* const re = split != nullptr ? split->Re : data;
  const void* const im = split != nullptr ? split->Im : nullptr;
  std::function<Value(std::int64_t)> value_at;
  if (re == nullptr || (split != nullptr && im == nullptr)) return value_at;
  with_number_type(variable.data_type, [&]<class Number>(Number) {
    value_at = [re = static_cast<const Number*>(re), im = static_cast<const Number*>(im)](std::int64_t k) {
      return Value(static_cast<double>(re[k]), im != nullptr ? static_cast<double>(im[k]) : 0);
    };
  });
  return value_at;
}

bool is_numeric(const matvar_t& variable) {
  return variable.rank == 2 && variable.class_type >= MAT_C_SPARSE && variable.class_type <= MAT_C_UINT64;
}

/// The fields of a struct, unless it is an array of them.
std::size_t fields_of(matvar_t& variable) {
  const bool is_one = variable.rank == 2 && variable.dims[0] == 1 && variable.dims[1] == 1;
  return variable.class_type == MAT_C_STRUCT && is_one ? Mat_VarGetNumberOfFields(&variable) : 0;
}

bool is_version_7_3(std::string_view header) { return header.ends_with("\2IM") || header.ends_with({"\2\0MI", 4}); }

class MatlabFile : public std::enable_shared_from_this<MatlabFile> {
 public:
  MatlabFile(Stream stream, const std::filesystem::path& path, ReadOptions options)
      : name_(stream.name()), path_(path), options_(std::move(options)), is_hdf5_(is_version_7_3(stream.peek(128))) {
    if (!path.empty()) return;
    path_ = copy_.emplace().path();
    std::ofstream copy(path_, std::ios::binary);
    for (std::string bytes; stream.append_to(bytes, stream_block) > 0; bytes.clear()) copy << bytes;
    if (!copy.flush()) stream.fail(fmt::format("it can't be unpacked to {}; set TMPDIR to a folder with room", path_));
  }

  std::string format() const { return is_hdf5_ ? "MATLAB 7.3" : "MATLAB 5"; }

  std::vector<Variable> list() {
    Stream stored = Stream::of_file(path_, options_);
    const std::int64_t count =
        is_hdf5_ ? 0 : count_sound_variables({name_, std::bind_front(&Stream::read, &stored)}, options_);
    const auto lock = lock_matio();
    const MatFile file = open();
    std::vector<Variable> variables;
    for (std::int64_t k = 0;; ++k) {
      const MatVariable top(Mat_VarReadNextInfo(file.get()), Mat_VarFree);
      if (!top && k >= count) return variables;
      if (!top || top->name == nullptr || *top->name == '\0') continue;
      const auto bytes = std::make_shared<double>();
      list(*top, top->name, {top->name, {}, bytes}, variables);
    }
  }

 private:
  /// A variable is read with all of the struct that it is in.
  struct Place {
    std::string top;
    std::vector<std::size_t> fields;
    std::shared_ptr<double> least_bytes;  ///< of all that
  };

  MatFile open() const {
    MatFile file(Mat_Open(path_.c_str(), MAT_ACC_RDONLY), Mat_Close);
    if (!file) fail_at(name_, "it can't be opened as a MATLAB file; it may be cut short or damaged");
    return file;
  }

  void list(matvar_t& variable, const std::string& name, const Place& place, std::vector<Variable>& variables) {
    if (is_numeric(variable)) {
      const auto length = [&](int axis) {
        return static_cast<std::int64_t>(std::min<std::size_t>(variable.dims[axis], INT64_MAX));
      };
      const bool is_sparse = variable.class_type == MAT_C_SPARSE;
      *place.least_bytes +=
          static_cast<double>(length(1)) *
          (is_sparse ? 4 : static_cast<double>(length(0)) * static_cast<double>(Mat_SizeOfClass(variable.class_type)));
      Variable& listed =
          variables.emplace_back(Variable{name, length(0), length(1), is_sparse, variable.isComplex != 0, nullptr});
      listed.read = std::bind_front(&MatlabFile::read, shared_from_this(), place, listed);
    }
    for (std::size_t k = 0; k < fields_of(variable); ++k) {
      matvar_t* const field = Mat_VarGetStructFieldByIndex(&variable, k, 0);
      Place inner = place;
      inner.fields.push_back(k);
      if (field != nullptr) list(*field, name + "." + Mat_VarGetStructFieldnames(&variable)[k], inner, variables);
    }
  }

  void read(const Place& place, const Variable& listed, Collector& collector) const {
    check_bytes(*place.least_bytes);
    const auto lock = lock_matio();
    const MatVariable top(Mat_VarRead(open().get(), place.top.c_str()), Mat_VarFree);
    matvar_t* variable = top.get();
    for (const std::size_t k : place.fields)
      variable =
          variable != nullptr && k < fields_of(*variable) ? Mat_VarGetStructFieldByIndex(variable, k, 0) : nullptr;
    const bool is_as_listed =
        variable != nullptr && is_numeric(*variable) && std::cmp_equal(variable->dims[0], listed.rows) &&
        std::cmp_equal(variable->dims[1], listed.cols) && (variable->isComplex != 0) == listed.is_complex &&
        (variable->class_type == MAT_C_SPARSE) == listed.is_sparse;
    if (!is_as_listed) fail(listed);
    if (listed.rows == 0 || listed.cols == 0) return;
    if (listed.is_sparse) return read_sparse(*variable, listed, collector);
    const auto value_at = values_in(variable->data, *variable);
    if (!value_at) fail(listed);
    // Octave marks a sparse logical matrix as a dense one, whose values are then its indices.
    for (std::int64_t k = 0; variable->isLogical != 0 && k < listed.rows * listed.cols; ++k) {
      if (value_at(k).real() > 1) fail(listed);
    }
    collect_table(collector, {listed.rows, listed.cols, 0, name_}, listed.is_complex,
                  [&](std::int64_t i, std::int64_t j) { return value_at(j * listed.rows + i); });
  }

  void read_sparse(const matvar_t& variable, const Variable& listed, Collector& collector) const {
    const auto* const csc = static_cast<const mat_sparse_t*>(variable.data);
    if (csc == nullptr || csc->jc == nullptr || csc->njc != listed.cols + 1 || csc->jc[0] != 0) fail(listed);
    check_bytes(static_cast<double>(csc->ndata) * static_cast<double>(4 + Mat_SizeOf(variable.data_type)));
    const auto value_at = values_in(csc->data, variable);
    const std::uint32_t stored = value_at && csc->ir != nullptr ? std::min(csc->nir, csc->ndata) : 0;
    for (std::int64_t j = 0; j < listed.cols; ++j) {
      if (csc->jc[j + 1] < csc->jc[j] || csc->jc[j + 1] > stored) fail(listed);
      for (std::int64_t k = csc->jc[j]; k < csc->jc[j + 1]; ++k) {
        if (csc->ir[k] >= listed.rows) fail(listed);
        collector.add(checked({csc->ir[k], j, value_at(k)}, collector, name_));
      }
    }
  }

  void check_bytes(double bytes) const {
    if (bytes > static_cast<double>(options_.max_decompressed_bytes))
      refuse_bytes(name_, options_.max_decompressed_bytes);
    check_host_capacity(name_, 2 * bytes);
  }

  [[noreturn]] void fail(const Variable& variable) const {
    fail_at(name_, fmt::format("the variable {} is damaged, or sparse and logical; save it again as doubles",
                               quote(variable.name)));
  }

  std::string name_;
  std::string path_;
  ReadOptions options_;
  bool is_hdf5_;
  std::optional<TemporaryFile> copy_;
};

}  // namespace

bool is_matlab(Stream& stream) {
  const std::string_view header = stream.peek(128);
  return header.starts_with("MATLAB ") && (header.find("MAT-file") != std::string_view::npos || header.ends_with("IM"));
}

Reader read_matlab(Stream stream, const std::filesystem::path& path, const ReadOptions& options) {
  std::error_code error;
  const auto is_stored_as_is = [&] {
    Stream stored = Stream::of_file(path, {});
    return is_matlab(stored);
  };
  const bool opens_in_place = path != "-" && is_regular_file(path, error) && is_stored_as_is();
  const std::string name = stream.name();
  const auto file = std::make_shared<MatlabFile>(std::move(stream), opens_in_place ? path : "", options);
  return read_variables(name, file->format(), file->list(), options);
}

}  // namespace krylith::detail
