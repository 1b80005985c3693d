package tenon.client;

import com.google.protobuf.Any;
import com.google.protobuf.InvalidProtocolBufferException;
import io.grpc.Status;
import io.grpc.protobuf.StatusProto;
import java.util.Objects;
import tenon.v1.ErrorKind;
import tenon.v1.RunError;

/** A failed run. */
public sealed class TenonException extends RuntimeException permits StructuredOutputException {
  private static final long serialVersionUID = 1L;

  private final Status.Code code;
  private final RunError error;

  TenonException(Status.Code code, RunError error, Throwable cause) {
    super(code + ": " + error.getMessage(), cause);
    this.code = code;
    this.error = error;
  }

  /** Prefers the stream's error event, if any, which unlike the trailer is never shortened. */
  static TenonException of(Throwable failure, RunError sent) {
    Status.Code code = Status.fromThrowable(failure).getCode();
    RunError error = sent != null ? sent : fromTrailer(failure);
    return error.hasStructuredOutput()
        ? new StructuredOutputException(code, error, failure)
        : new TenonException(code, error, failure);
  }

  private static RunError fromTrailer(Throwable failure) {
    var rich = StatusProto.fromThrowable(failure);
    for (int i = 0; rich != null && i < rich.getDetailsCount(); i++) {
      Any detail = rich.getDetails(i);
      try {
        if (detail.is(RunError.class)) {
          return detail.unpack(RunError.class);
        }
      } catch (InvalidProtocolBufferException e) {
        failure.addSuppressed(e);
      }
    }
    Status status = Status.fromThrowable(failure);
    String message = Objects.toString(status.getDescription(), "");
    // For a daemon that cannot be reached, the description alone is "io exception".
    if (status.getCause() != null) {
      message += ": " + status.getCause().getMessage();
    }
    return RunError.newBuilder().setMessage(message).build();
  }

  /** The gRPC status. */
  public Status.Code code() {
    return code;
  }

  /** Why the run failed, or {@code ERROR_KIND_UNSPECIFIED} if the daemon gave no reason. */
  public ErrorKind kind() {
    return error.getKind();
  }

  /** All that the daemon said, usage included. If it gave no reason, only a message. */
  public RunError error() {
    return error;
  }
}
