#include "providers/limiter/limiter.h"

#include <gtest/gtest.h>

#include <atomic>
#include <functional>
#include <map>
#include <string>
#include <thread>
#include <vector>

#include "providers/io/loop.h"

namespace tenon {
namespace {

class LimiterTest : public testing::Test {
 protected:
  // A request that enters is logged by its letter, and one that is refused by `!`.
  void Enter(char name) {
    tickets_[name] =
        limiter_.Enter(loop_, [this, name](const std::optional<ModelFailure>& refusal) {
          log_ += refusal && refusal->kind == ModelFailure::Kind::kOverloaded ? '!' : name;
        });
  }
  void Leave(char name) { tickets_.erase(name); }
  std::string Settle() {
    loop_.Post([this] { loop_.Stop(); });
    loop_.Run();
    return std::exchange(log_, "");
  }

 private:
  Loop loop_;
  Limiter limiter_{1, 2};
  std::string log_;
  std::map<char, Pending> tickets_;
};

TEST_F(LimiterTest, ServesInOrderAndRefusesPastTheQueue) {
  for (const char name : {'a', 'b', 'c', 'd'}) Enter(name);
  EXPECT_EQ(Settle(), "a!");
  Leave('d');
  EXPECT_EQ(Settle(), "");
  Leave('a');
  EXPECT_EQ(Settle(), "b");
  Leave('b');
  EXPECT_EQ(Settle(), "c");
}

TEST_F(LimiterTest, ACancelledRequestGivesUpItsPlaceInTheQueue) {
  for (const char name : {'a', 'b', 'c'}) Enter(name);
  Leave('b');
  Enter('d');
  Leave('a');
  EXPECT_EQ(Settle(), "c");
}

TEST_F(LimiterTest, APlaceIsNotLostWhileItIsHandedOver) {
  for (const char name : {'a', 'b', 'c'}) Enter(name);
  Leave('a');
  Leave('b');
  EXPECT_EQ(Settle(), "c");
}

TEST(LimiterThreadsTest, TheLimitHoldsAcrossLoops) {
  constexpr int kLoops = 4;
  constexpr int kRounds = 200;
  Limiter limiter(2, kLoops);
  std::atomic<int> inside = 0;
  std::atomic<int> served = 0;
  const auto work = [&] {
    Loop loop;
    Pending ticket;
    std::function<void(int)> enter = [&](int round) {
      ticket = limiter.Enter(loop, [&, round](const std::optional<ModelFailure>& refusal) {
        EXPECT_LE(++inside, 2);
        served += refusal ? 0 : 1;
        loop.Post([&, round] {
          --inside;
          ticket.reset();
          round < kRounds ? enter(round + 1) : loop.Stop();
        });
      });
    };
    enter(1);
    loop.Run();
  };
  std::vector<std::jthread> threads;
  for (int i = 0; i < kLoops; ++i) threads.emplace_back(work);
  threads.clear();
  EXPECT_EQ(served, kLoops * kRounds);
}

}  // namespace
}  // namespace tenon
