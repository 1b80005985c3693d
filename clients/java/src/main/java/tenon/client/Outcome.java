package tenon.client;

/**
 * How a run ended.
 *
 * @param <T> the output's type
 */
public sealed interface Outcome<T> {
  /** Names the run in logs, and in the store. */
  String runId();

  /**
   * The answer.
   *
   * @throws IllegalStateException unless this is a {@link Response}
   */
  T output();

  /** A finished answer. */
  record Response<T>(String runId, T output, tenon.v1.Response details) implements Outcome<T> {}

  /** A run that waits for a person. Continue it with {@link Decisions#resume}. */
  record Interaction<T>(String runId, tenon.v1.Interaction details) implements Outcome<T> {
    @Override
    public T output() {
      throw new IllegalStateException("the run waits for a person: interaction " + details.getId());
    }
  }

  /** A run that a guardrail stopped. */
  record Blocked<T>(String runId, tenon.v1.Blocked details) implements Outcome<T> {
    @Override
    public T output() {
      throw new IllegalStateException(
          "guardrail " + details.getGuardrail() + " blocked the run: " + details.getReason());
    }
  }
}
