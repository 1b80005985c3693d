#pragma once

#include <cstdint>

// Options of a TCP socket. Their header conflicts with Asio's.
namespace tenon::http {

// The socket counts as readable only with this much waiting.
void SetLowWater(int socket, int bytes);

// Rises whenever the socket is written to.
uint64_t BytesWritten(int socket);

}  // namespace tenon::http
