package tenon.client;

import java.util.Iterator;
import java.util.Objects;
import java.util.stream.Stream;
import tenon.v1.ConverseRequest;
import tenon.v1.RunEvent;

/**
 * A run in progress. Its tools run whether or not it is read. Any thread may steer or close it.
 *
 * @param <T> the output's type
 */
public final class RunStream<T> implements Iterable<RunEvent>, AutoCloseable {
  private final Conversation conversation;
  private final OutputType<T> output;

  RunStream(Conversation conversation, OutputType<T> output) {
    this.conversation = conversation;
    this.output = output;
  }

  /** Gives each event before the outcome, once. A failure is thrown by {@link #outcome}. */
  @Override
  public Iterator<RunEvent> iterator() {
    return Stream.generate(conversation::next).takeWhile(Objects::nonNull).iterator();
  }

  /**
   * Skips any unread events, and returns how the run ended.
   *
   * @throws TenonException if it failed or was cancelled
   */
  public Outcome<T> outcome() {
    return output.outcome(conversation.finish());
  }

  /** Adds a user message before the model's next turn. Returns false if the run has ended. */
  public boolean steer(String text) {
    return conversation.send(ConverseRequest.newBuilder().setSteer(text));
  }

  /** Hangs up, which ends the run unless it is durable, and interrupts its tools. */
  @Override
  public void close() {
    conversation.cancel();
  }
}
