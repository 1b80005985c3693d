package tenon.client;

import com.google.common.net.HostAndPort;
import io.grpc.BindableService;
import io.grpc.Server;
import io.grpc.ServerServiceDefinition;
import io.grpc.netty.shaded.io.grpc.netty.NettyServerBuilder;
import io.grpc.netty.shaded.io.netty.channel.ChannelOption;
import io.grpc.netty.shaded.io.netty.channel.EventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.MultiThreadIoEventLoopGroup;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollIoHandler;
import io.grpc.netty.shaded.io.netty.channel.epoll.EpollServerDomainSocketChannel;
import io.grpc.netty.shaded.io.netty.channel.unix.DomainSocketAddress;
import io.grpc.netty.shaded.io.netty.util.concurrent.DefaultThreadFactory;
import io.grpc.stub.StreamObserver;
import java.io.IOException;
import java.net.BindException;
import java.net.ConnectException;
import java.net.InetSocketAddress;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import tenon.v1.CallToolRequest;
import tenon.v1.CallToolResponse;
import tenon.v1.ListToolsRequest;
import tenon.v1.ListToolsResponse;
import tenon.v1.ToolServiceGrpc;

/** Serves tools as a {@code tenon.v1.ToolService}, for an agent's {@code grpc} tool source. */
public final class ToolService implements BindableService, ToolServiceGrpc.AsyncService {
  private final Toolbox tools;

  /** A service to add to your own server, which has your own credentials. */
  public ToolService(Tool... tools) {
    this.tools = new Toolbox(tools);
  }

  /** Starts a server on a Unix socket or a loopback port. */
  public static Server serve(String address, Tool... tools) throws IOException {
    var parsed = new Address(address);
    if (!parsed.isLocal()) {
      throw new IllegalArgumentException(
          address
              + " is neither unix:PATH nor a loopback HOST:PORT, so anyone could call the tools;"
              + " add a ToolService to a server that has credentials");
    }
    Path socket = parsed.socket().orElse(null);
    Server server =
        (socket == null ? onPort(HostAndPort.fromString(address)) : onSocket(socket))
            .maxInboundMessageSize(Integer.MAX_VALUE)
            .addService(new ToolService(tools))
            .build()
            .start();
    if (socket != null) {
      Files.setPosixFilePermissions(socket, PosixFilePermissions.fromString("rw-------"));
    }
    return server;
  }

  private static NettyServerBuilder onPort(HostAndPort address) {
    return NettyServerBuilder.forAddress(
        new InetSocketAddress(address.getHost(), address.getPort()));
  }

  private static NettyServerBuilder onSocket(Path socket) throws IOException {
    // Netty replaces whatever is at the path, which is right only for a dead process's socket.
    if (Files.exists(socket, LinkOption.NOFOLLOW_LINKS) && !isStale(socket)) {
      throw new BindException(socket + " is in use");
    }
    return NettyServerBuilder.forAddress(new DomainSocketAddress(socket.toString()))
        .channelType(EpollServerDomainSocketChannel.class)
        .withChildOption(ChannelOption.SO_KEEPALIVE, null)
        .bossEventLoopGroup(Sockets.LOOP)
        .workerEventLoopGroup(Sockets.LOOP);
  }

  private static boolean isStale(Path socket) throws IOException {
    try {
      SocketChannel.open(UnixDomainSocketAddress.of(socket)).close();
      return false;
    } catch (ConnectException e) {
      return Files.readAttributes(socket, BasicFileAttributes.class).isOther();
    }
  }

  @Override
  public ServerServiceDefinition bindService() {
    return ToolServiceGrpc.bindService(this);
  }

  @Override
  public void listTools(ListToolsRequest request, StreamObserver<ListToolsResponse> reply) {
    reply.onNext(ListToolsResponse.newBuilder().addAllTools(tools.declarations()).build());
    reply.onCompleted();
  }

  @Override
  public void callTool(CallToolRequest request, StreamObserver<CallToolResponse> reply) {
    var context = new ToolContext(request.getContextMap(), request.getIdempotencyKey());
    reply.onNext(tools.call(request.getName(), request.getArgumentsJson(), context));
    reply.onCompleted();
  }

  /** Loaded with the first server on a Unix socket, because it needs Linux. */
  private static final class Sockets {
    static final EventLoopGroup LOOP =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory("tenon-socket", true), EpollIoHandler.newFactory());
  }
}
