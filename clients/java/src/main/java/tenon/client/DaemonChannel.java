package tenon.client;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientCall;
import io.grpc.ConnectivityState;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.stub.MetadataUtils;
import java.util.function.Supplier;

/** Adds the token to each call, and notices a daemon that has come back. */
final class DaemonChannel extends Channel {
  private static final Metadata.Key<String> AUTHORIZATION =
      Metadata.Key.of("authorization", Metadata.ASCII_STRING_MARSHALLER);

  private final ManagedChannel connection;
  private final Supplier<String> tokens;

  /** The supplier, or what it supplies, is null if there is no token. */
  DaemonChannel(ManagedChannel connection, Supplier<String> tokens) {
    this.connection = connection;
    this.tokens = tokens;
  }

  @Override
  public <I, O> ClientCall<I, O> newCall(MethodDescriptor<I, O> method, CallOptions options) {
    // gRPC's delay between connections grows to two minutes, and has no setting.
    if (connection.getState(false) == ConnectivityState.TRANSIENT_FAILURE) {
      connection.enterIdle();
    }
    String token = tokens == null ? null : tokens.get();
    if (token == null) {
      return connection.newCall(method, options);
    }
    Metadata headers = new Metadata();
    // A token that was read from a file usually ends in a line break.
    headers.put(AUTHORIZATION, "Bearer " + token.strip());
    return MetadataUtils.newAttachHeadersInterceptor(headers)
        .interceptCall(method, options, connection);
  }

  @Override
  public String authority() {
    return connection.authority();
  }
}
