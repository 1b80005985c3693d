tenon_library(daemon_rpc
  SOURCES callback_queue.cc channel.cc
  DEPS daemon_system providers_env providers_io providers_yaml proto_tool gRPC::grpc++)
# See callback_queue.cc.
foreach(symbol
    _ZN4grpc15CompletionQueue21CallbackAlternativeCQEv
    _ZN4grpc15CompletionQueue28ReleaseCallbackAlternativeCQEPS0_)
  target_link_options(daemon_rpc INTERFACE LINKER:--wrap=${symbol},--undefined=__wrap_${symbol})
endforeach()
