#pragma once

#include <mpi.h>

#include <cstddef>
#include <exception>
#include <memory>

#include "core/ranks/row_distribution.hpp"
#include "distributed/cuda_aware.hpp"

namespace krylith::detail::distributed {

/// Krylith's duplicate of a caller's communicator, on which no rank waits in vain for one that has failed.
///
/// A rank that fails can't know what the others will do next, so they all synchronise in one way: every
/// collective call begins with an all-reduce of one fixed size, which also counts failures. The failed rank goes
/// straight to the next of those, and sends a notice that calls the others there from any wait for messages.
class Communicator final : public Ranks {
 public:
  /// There is one for each of the caller's, so that a failure reaches every object on it.
  static std::shared_ptr<Communicator> of(MPI_Comm comm);

  explicit Communicator(MPI_Comm comm);
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  ~Communicator();

  int rank() const override { return rank_; }
  int size() const override { return size_; }

  /// Among the ranks that share this one's memory.
  int rank_on_node() const { return rank_on_node_; }
  int size_of_node() const { return size_of_node_; }

  void sum(std::span<double> terms) override;
  double largest(double value) override;
  std::vector<std::string> collect(std::string_view text) override;
  void together(const std::function<void()>& work) override;

  /// Returns work(), or throws on every rank.
  template <class Work>
  auto collectively(const Work& work) {
    return RowDistribution{this}.together(work);
  }

  std::vector<std::int64_t> all_to_all(const std::vector<std::int64_t>& for_ranks) override;
  void all_gather_in_place(void* all, std::size_t element_size, std::span<const std::int64_t> starts) override;
  void exchange(std::span<const Message> sends, std::span<const Message> receives,
                const std::function<void()>& meanwhile) override;
  bool takes_device_memory() const override { return is_cuda_aware(); }

 private:
  /// Returns whether any rank has failed.
  bool all_reduce(std::span<double> terms, bool has_failed);
  void post(int peer, int tag, void* data, int bytes);

  /// Returns false if a notice comes first.
  bool await_messages();

  // The two collective halves of `collect`. The first allocates as it ends, and so may fail on one rank alone.
  std::string room_for_texts(std::string_view own);
  std::vector<std::string> gather_texts(std::string_view own, std::string all);

  // These set `failure_`. `own` is null on a rank that has only been told of it.
  void report_failure(const std::exception_ptr& own);
  void recover(const std::exception_ptr& own);
  void drain();

  MPI_Comm comm_ = MPI_COMM_NULL;
  int rank_ = 0;
  int size_ = 0;
  int rank_on_node_ = 0;
  int size_of_node_ = 0;
  int depth_ = 0;  ///< of `together`

  /// What has ended the innermost `together`. Some ranks may have left it, so until this one does, each call throws it.
  std::exception_ptr failure_;

  std::vector<MPI_Request> sends_;
  std::vector<MPI_Request> receives_;
  std::vector<std::int64_t> sent_to_;  ///< each rank, ever
  std::int64_t received_ = 0;          ///< ever, or asked for in `receives_`
  std::vector<int> counts_;
  std::vector<int> places_;
};

}  // namespace krylith::detail::distributed
