package tenon.client;

import io.grpc.Channel;
import io.grpc.ChannelCredentials;
import io.grpc.ClientInterceptor;
import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.ManagedChannelBuilder;
import io.grpc.TlsChannelCredentials;
import io.grpc.netty.shaded.io.grpc.netty.NettyChannelBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.Supplier;

/**
 * A connection to the daemon, which is made on first use. It is thread-safe.
 *
 * <p>The daemon runs the loop, validates and repairs. This package turns types into schemas and
 * functions into tools. Package {@code tenon.v1} has the generated stubs for the rest of the API.
 */
public final class Client implements AutoCloseable {
  /** Tools may block, so each call in progress has a thread. */
  private static final Executor TOOL_THREADS =
      Executors.newCachedThreadPool(
          task -> {
            Thread thread = new Thread(task, "tenon-tool");
            thread.setDaemon(true);
            return thread;
          });

  private final ManagedChannel connection;
  private final Channel channel;
  private final Executor toolExecutor;

  /** Reaches {@code tenon serve} without {@code --listen}. */
  public Client() {
    this(builder());
  }

  /** Reaches {@code unix:PATH} or {@code HOST:PORT}. */
  public Client(String address) {
    this(builder().address(address));
  }

  private Client(Builder options) {
    Address address =
        options.address.isEmpty() ? Address.daemonDefault() : new Address(options.address);
    ChannelCredentials credentials = options.tls;
    if (credentials == null) {
      credentials =
          address.isLocal() ? InsecureChannelCredentials.create() : TlsChannelCredentials.create();
    }
    ManagedChannelBuilder<?> builder =
        Grpc.newChannelBuilder(address.target(), credentials)
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .intercept(options.interceptors);
    if (address.isLocal()) {
      builder.proxyDetector(target -> null);
    }
    if (address.socket().isPresent() && builder instanceof NettyChannelBuilder netty) {
      // gRPC sets this TCP option on any socket, and Netty warns of it on each connection.
      netty.overrideAuthority("localhost").withOption(ChannelOption.SO_KEEPALIVE, null);
    }
    connection = builder.build();
    channel = new DaemonChannel(connection, options.token);
    toolExecutor = options.toolExecutor;
  }

  /** Starts on a client that needs more than an address. */
  public static Builder builder() {
    return new Builder();
  }

  /** An agent whose output is its text, or its JSON if it has a schema of its own. */
  public Agent<String> agent(String id, Tool... tools) {
    return agent(id, String.class, tools);
  }

  /**
   * An agent with a typed output.
   *
   * @param id a configured or registered agent, or empty for the daemon's only one
   * @param output a record, another class that Jackson reads, or a protobuf message
   * @param tools functions of this process, offered beside the agent's own tools
   */
  public <T> Agent<T> agent(String id, Class<T> output, Tool... tools) {
    return new Agent<>(channel, id, OutputType.of(output), new Toolbox(tools), toolExecutor, null);
  }

  /** The channel, with its token, for the stubs in {@code tenon.v1}. */
  public Channel channel() {
    return channel;
  }

  /** Hangs up, which ends every run in progress that is not durable. */
  @Override
  public void close() {
    connection.shutdownNow();
  }

  /** A client's settings. */
  public static final class Builder {
    private final List<ClientInterceptor> interceptors = new ArrayList<>();
    private String address = "";
    private Supplier<String> token;
    private ChannelCredentials tls;
    private Executor toolExecutor = TOOL_THREADS;

    private Builder() {}

    /** {@code unix:PATH} or {@code HOST:PORT}. Null or empty means the daemon's default. */
    public Builder address(String address) {
      this.address = address == null ? "" : address;
      return this;
    }

    /** A bearer token. */
    public Builder token(String token) {
      return token(() -> token);
    }

    /** Is asked before each call, so the token can be rotated. */
    public Builder token(Supplier<String> token) {
      this.token = token;
      return this;
    }

    /** Default: none for a local address, and TLS with the JVM's authorities for any other. */
    public Builder tls(ChannelCredentials tls) {
      this.tls = tls;
      return this;
    }

    /** Where local tools run. Default: a thread for each call in progress. */
    public Builder toolExecutor(Executor toolExecutor) {
      this.toolExecutor = toolExecutor;
      return this;
    }

    /** Adds an interceptor, for tracing or metadata. */
    public Builder intercept(ClientInterceptor interceptor) {
      interceptors.add(interceptor);
      return this;
    }

    /** Does not wait for the daemon. */
    public Client build() {
      return new Client(this);
    }
  }
}
