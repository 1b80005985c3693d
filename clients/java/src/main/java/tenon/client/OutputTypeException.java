package tenon.client;

import tenon.v1.Response;

/** The answer fits the schema, but its type refused it: a record's constructor threw, say. */
public final class OutputTypeException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  private final Response response;

  OutputTypeException(Response response, Exception cause) {
    super("the answer does not fit its type: " + cause.getMessage(), cause);
    this.response = response;
  }

  /** The answer as it came, with its JSON and usage. */
  public Response response() {
    return response;
  }
}
