#include "providers/http/poller.h"

#include <gtest/gtest.h>
#include <sys/epoll.h>

#include <boost/asio/ip/tcp.hpp>

#include "providers/io/loop.h"

namespace tenon::http {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;

// As when an HTTP/2 upload waits for a window update that lies unread.
TEST(PollerTest, AMutedSocketIsHeardAgainThoughItIsAlwaysWritable) {
  Loop loop;
  tcp::acceptor acceptor(loop.io(), {asio::ip::address_v4::loopback(), 0});
  tcp::socket client(loop.io());
  client.connect(acceptor.local_endpoint());
  tcp::socket server = acceptor.accept();
  int looks = 0;
  bool heard = false;
  Poller poller(
      loop,
      [&](int socket, uint32_t events) {
        if (++looks == 5) {
          poller.Mute(socket, 1000);
          server.send(asio::buffer("a"));
        }
        heard = heard || (events & EPOLLIN) != 0;
        if (heard) loop.Stop();
      },
      [] { return std::chrono::milliseconds(1); });
  ASSERT_TRUE(poller.Watch(client.native_handle(), EPOLLIN | EPOLLOUT));
  const Pending patience = loop.After(std::chrono::seconds(10), [&] { loop.Stop(); });

  loop.Run();

  EXPECT_TRUE(heard);
}

}  // namespace
}  // namespace tenon::http
