#include "support/typed_test.hpp"

namespace krylith::test {
namespace {

class OnExecutor : public testing::Test {
 public:
  OnExecutor(std::string executor, Body body) : executor_(std::move(executor)), body_(body) {}

 private:
  void TestBody() override {
    if (executor_ != "cuda") return body_(executor_ == "cpu" ? Executor::cpu() : Executor::reference());
    SKIP_WITHOUT_GPU();
    body_(Executor::cuda());
  }

  std::string executor_;
  Body body_;
};

}  // namespace

bool register_on_every_executor(const char* suite, const std::string& name, const char* file, int line, Body body) {
  for (const char* executor : {"reference", "cpu", "cuda"}) {
    testing::RegisterTest(suite, (name + "/" + executor).c_str(), nullptr, nullptr, file, line,
                          [=]() -> testing::Test* { return new OnExecutor(executor, body); });
  }
  return true;
}

}  // namespace krylith::test
