// TLS, HTTP/2 and proxies are in tests/e2e/test_transport.py.

#include "providers/http/client.h"

#include <fcntl.h>
#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/socket.h>

#include <latch>
#include <random>
#include <semaphore>

#include "providers/http/easy.h"
#include "providers/http/fetch.h"
#include "providers/io/loop.h"
#include "tests/providers/http/raw_server.h"

namespace tenon::http {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Connection = RawServer::Connection;

constexpr std::string_view kChunked = "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n";

RawServer::Handler Sends(std::string bytes) {
  return [bytes = std::move(bytes)](const std::string&, const Connection& c) { c.Write(bytes); };
}

void Echo(const std::string& request, const Connection& c) { c.Write(RawServer::Reply(request)); }

struct Hooks : Listener {
  void OnHeaders(int /*status*/, const Headers& /*headers*/) override { on_headers(); }
  bool OnBody(std::string_view bytes) override { return on_body(bytes); }
  void OnEnd(absl::Status /*status*/) override { on_end(); }

  std::function<void()> on_headers = [] {};
  std::function<bool(std::string_view)> on_body = [](std::string_view) { return true; };
  std::function<void()> on_end = [] { ADD_FAILURE() << "OnEnd was not expected"; };
};

// The parameter is Request::live.
class ClientTest : public testing::TestWithParam<bool> {
 protected:
  static Request To(const RawServer& server) { return {.url = server.url(), .live = GetParam()}; }

  absl::StatusOr<Response> Get(Request request, FetchLimits limits = {}) {
    absl::StatusOr<Response> result;
    const Pending fetch = Fetch(loop_, std::move(request), limits, [&](auto response) {
      result = std::move(response);
      loop_.Stop();
    });
    loop_.Run();
    return result;
  }

  Loop loop_;
};

INSTANTIATE_TEST_SUITE_P(, ClientTest, testing::Bool(),
                         [](const auto& info) { return info.param ? "Live" : "Held"; });

TEST_P(ClientTest, SendsTheRequestAsWritten) {
  const RawServer server(Echo);
  Request request = To(server);
  request.url += "/a%3Ab/../c?d=e";
  request.headers = {{"x-one", " 1 "}, {"x-empty", ""}};
  request.body = std::string("a\0b", 3);
  const std::string seen = Get(request)->body;
  EXPECT_TRUE(seen.starts_with("POST /a%3Ab/../c?d=e HTTP/1.1\r\n")) << seen;
  EXPECT_THAT(seen, HasSubstr("\r\nx-one: 1\r\nx-empty:\r\n"));
  EXPECT_TRUE(seen.ends_with("\r\n\r\n" + request.body));
}

TEST_P(ClientTest, SendsALargeBodyWithoutAskingFirst) {
  const RawServer server(Echo);
  Request request = To(server);
  request.body.assign(size_t{5} << 20, 'x');
  const std::string seen = Get(request, {.max_body_bytes = size_t{6} << 20})->body;
  EXPECT_TRUE(seen.ends_with(request.body));
  EXPECT_THAT(seen.substr(0, 400), Not(HasSubstr("Expect")));
}

TEST_P(ClientTest, RefusesWhatWouldChangeTheRequest) {
  const RawServer server(Echo);
  std::vector<Request> requests(6, To(server));
  requests[0].headers = {{"authorization", "secret\r\nx-evil: 1"}};
  requests[1].headers = {{"authorization: secret", "1"}};
  requests[2].headers = {{"authorization", std::string("secret\0", 7)}};
  requests[3].method = "GET / HTTP/1.1\r\n";
  requests[4].url += std::string("/\0secret", 8);
  requests[5].url = "file:///secret";
  for (const Request& request : requests) {
    const absl::Status status = Get(request).status();
    EXPECT_TRUE(absl::IsInvalidArgument(status)) << status;
    EXPECT_THAT(status.ToString(), Not(HasSubstr("secret")));
  }
  EXPECT_EQ(server.connections(), 0);
}

TEST_P(ClientTest, ReportsOnlyTheFinalHeaders) {
  const RawServer server(
      Sends("HTTP/1.1 103 Hints\r\nLink: x\r\n\r\n"
            "HTTP/1.1 429 Slow: down\r\nRetry-After:  7 \r\nTransfer-Encoding: chunked\r\n\r\n"
            "2\r\nhi\r\n0\r\nTrailer: t\r\n\r\n"));
  const Response response = *Get(To(server));
  EXPECT_EQ(response.status, 429);
  EXPECT_EQ(response.headers, (Headers{{"Retry-After", "7"}, {"Transfer-Encoding", "chunked"}}));
  EXPECT_EQ(Find(response.headers, "retry-after"), "7");
  EXPECT_EQ(response.body, "hi");
}

TEST_P(ClientTest, ACutBodyIsWorthRetrying) {
  const RawServer server([](const std::string&, const Connection& c) {
    c.Write(std::string(kChunked) + "2\r\nhi\r\n");
    c.Close();
  });
  EXPECT_TRUE(absl::IsUnavailable(Get(To(server)).status()));
}

TEST_P(ClientTest, NamesTheLimitThatAResponsePasses) {
  std::string endless = "HTTP/1.1 200 OK\r\n";
  for (int i = 0; i < 300; ++i) endless += "x: " + std::string(1000, 'y') + "\r\n";
  const RawServer headers(Sends(endless));
  const RawServer body(Sends(RawServer::Reply("123456")));
  const RawServer silent(Sends(""));
  EXPECT_THAT(Get(To(headers)).status().ToString(), HasSubstr("256 KiB"));
  EXPECT_THAT(Get(To(body), {.max_body_bytes = 5}).status().ToString(), HasSubstr("5 bytes"));
  EXPECT_TRUE(absl::IsDeadlineExceeded(
      Get(To(silent), {.timeout = std::chrono::milliseconds(20)}).status()));
}

TEST_P(ClientTest, KeepsEveryConnectionOfABurst) {
  constexpr int kBurst = 100;
  std::latch all_arrived(kBurst);
  const RawServer server([&](const std::string& request, const Connection& c) {
    if (!all_arrived.try_wait()) all_arrived.arrive_and_wait();
    Echo(request, c);
  });
  for (int round = 0; round < 2; ++round) {
    std::vector<Pending> fetches;
    int done = 0;
    for (int i = 0; i < kBurst; ++i) {
      Request request = To(server);
      request.body = "#" + std::to_string(i);
      fetches.push_back(Fetch(loop_, request, {}, [&, body = request.body](auto response) {
        EXPECT_TRUE(response.ok() && response->body.ends_with(body));
        if (++done == kBurst) loop_.Stop();
      }));
    }
    loop_.Run();
  }
  EXPECT_EQ(server.connections(), kBurst);
}

TEST_P(ClientTest, KeepsTheConnectionOfAListenerThatHasEnough) {
  std::binary_semaphore satisfied(0);
  const RawServer server([&](const std::string&, const Connection& c) {
    c.Write(std::string(kChunked) + "2\r\nhi\r\n");
    satisfied.acquire();
    c.Write("4\r\nmore\r\n0\r\n\r\n");
    loop_.Stop();
  });
  const RawServer other(Echo);
  Hooks hooks;
  Pending exchange = Send(loop_, To(server), hooks);
  hooks.on_body = [&](std::string_view bytes) {
    EXPECT_EQ(bytes, "hi");
    exchange.reset();
    satisfied.release();
    return false;
  };
  loop_.Run();
  ASSERT_TRUE(Get(To(other)).ok());  // lets the loop read the end

  exchange = Send(loop_, To(server), hooks);
  loop_.Run();
  EXPECT_EQ(server.requests(), 2);
  EXPECT_EQ(server.connections(), 1);
}

TEST_P(ClientTest, AGatheredBodyArrivesWholeThoughTheServerNeverEndsIt) {
  const std::string text = "data: one, two, three [DONE] and after";
  std::binary_semaphore caught_up(0);
  const RawServer server([&](const std::string&, const Connection& c) {
    c.Write(kChunked);
    for (const char letter : text) {
      c.Write(std::string("1\r\n") + letter + "\r\n");
      if (letter == ',') caught_up.acquire();
    }
    c.WaitForHangUp();
  });
  Request request = To(server);
  request.closing_words = "[DONE]";
  std::string body;
  Hooks hooks;
  hooks.on_body = [&](std::string_view bytes) {
    if (body.append(bytes).ends_with(',')) caught_up.release();
    if (body.size() == text.size()) loop_.Stop();
    return true;
  };
  const Pending exchange = Send(loop_, request, hooks);
  loop_.Run();
  EXPECT_EQ(body, text);
}

TEST_P(ClientTest, HangsUpOnAResponseThatIsNoLongerWanted) {
  const RawServer server([&](const std::string&, const Connection& c) {
    c.Write(std::string(kChunked) + "2\r\nhi\r\n");
    c.WaitForHangUp();
    loop_.Stop();
  });
  for (const std::string_view way : {"cancel in OnHeaders", "cancel in OnBody", "have enough"}) {
    Hooks hooks;
    Pending exchange = Send(loop_, To(server), hooks);
    hooks.on_headers = [&] {
      if (way == "cancel in OnHeaders") exchange.reset();
    };
    hooks.on_body = [&](std::string_view) {
      EXPECT_TRUE(exchange) << way;
      if (way == "cancel in OnBody") exchange.reset();
      return way != "have enough";
    };
    loop_.Run();
  }
  EXPECT_EQ(server.connections(), 3);
}

TEST_P(ClientTest, NoCallbackFollowsACancellationFromAnyOtherCallback) {
  const RawServer server([](const std::string&, const Connection& c) {
    c.Write(kChunked);
    for (int i = 0; i < 5; ++i) c.Write("1\r\nx\r\n");
    c.Write("0\r\n\r\n");
  });
  std::mt19937 random(7);
  std::vector<Hooks> hooks(300);
  std::vector<Pending> exchanges(hooks.size());
  size_t started = 0;
  size_t ended = 0;
  const auto start = [&] {
    if (started == hooks.size()) return;
    exchanges[started] = Send(loop_, To(server), hooks[started]);
    ++started;
  };
  const auto end = [&](size_t i) {
    if (!exchanges[i]) return;
    exchanges[i].reset();
    start();
    if (++ended == hooks.size()) loop_.Stop();
  };
  const auto meddle = [&](size_t i) {
    EXPECT_TRUE(exchanges[i]);
    if (random() % 3 == 0) end(started - 1 - random() % 16);
    return true;
  };
  for (size_t i = 0; i < hooks.size(); ++i) {
    hooks[i].on_headers = [&, i] { meddle(i); };
    hooks[i].on_body = [&, i](std::string_view) { return meddle(i); };
    hooks[i].on_end = [&, i] { meddle(i), end(i); };
  }
  while (started < 16) start();
  loop_.Run();
}

TEST_P(ClientTest, ChildProcessesInheritNoConnection) {
  const auto inheritable_sockets = [] {
    int count = 0;
    for (int descriptor = 0; descriptor < 256; ++descriptor) {
      sockaddr peer{};
      socklen_t size = sizeof peer;
      getpeername(descriptor, &peer, &size);
      count += peer.sa_family == AF_INET && (fcntl(descriptor, F_GETFD) & FD_CLOEXEC) == 0;
    }
    return count;
  };
  const RawServer server(Echo);
  const int before = inheritable_sockets();
  ASSERT_TRUE(Get(To(server)).ok());
  EXPECT_EQ(inheritable_sockets(), before);
}

TEST_P(ClientTest, AnExchangeMayOutliveItsLoop) {
  auto loop = std::make_unique<Loop>();
  const RawServer server([&](const std::string&, const Connection&) { loop->Stop(); });
  Hooks hooks;
  const Pending exchange = Send(*loop, To(server), hooks);
  loop->Run();
  loop.reset();
  EXPECT_EQ(server.requests(), 1);
}

// Preparing a request sends nothing.
TEST(EasyTest, RefusesCredentialsInPlainTextToAnotherMachine) {
  const Headers key = {{"Authorization", "Bearer k"}};
  for (const Request& request : {Request{.url = "http://far.invalid/v1/embeddings", .headers = key},
                                 Request{.url = "http://me:word@far.invalid"}}) {
    EXPECT_THAT(std::string(Easy().Prepare(request).message()), HasSubstr("in plain text"));
  }
  EXPECT_TRUE(Easy().Prepare({.url = "https://far.invalid", .headers = key}).ok());
  EXPECT_TRUE(Easy().Prepare({.url = "http://localhost", .headers = key}).ok());
  EXPECT_TRUE(Easy().Prepare({.url = "http://far.invalid"}).ok());
}

}  // namespace
}  // namespace tenon::http
