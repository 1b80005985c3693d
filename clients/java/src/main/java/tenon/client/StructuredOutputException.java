package tenon.client;

import io.grpc.Status;
import tenon.v1.RunError;
import tenon.v1.StructuredOutputError;

/** No attempt gave an answer that fits the schema. */
public final class StructuredOutputException extends TenonException {
  private static final long serialVersionUID = 1L;

  StructuredOutputException(Status.Code code, RunError error, Throwable cause) {
    super(code, error, cause);
  }

  /** The last attempt's phase, number and violations. */
  public StructuredOutputError details() {
    return error().getStructuredOutput();
  }
}
