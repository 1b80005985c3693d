package tenon.client;

import io.grpc.Channel;
import io.grpc.Deadline;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import tenon.v1.AgentServiceGrpc;
import tenon.v1.RunRequest;
import tenon.v1.RunResponse;

/**
 * One of the daemon's agents, with an output type and local tools. Its schemas are generated once,
 * so keep it. It is immutable and thread-safe.
 *
 * @param <T> the output's type
 */
public final class Agent<T> {
  private final Channel channel;
  private final String id;
  private final OutputType<T> output;
  private final Toolbox tools;
  private final Executor toolExecutor;
  private final Duration timeout;

  Agent(
      Channel channel,
      String id,
      OutputType<T> output,
      Toolbox tools,
      Executor toolExecutor,
      Duration timeout) {
    this.channel = channel;
    this.id = id;
    this.output = output;
    this.tools = tools;
    this.toolExecutor = toolExecutor;
    this.timeout = timeout;
  }

  /** A copy whose runs each have this long. The current gRPC context's deadline applies too. */
  public Agent<T> withTimeout(Duration timeout) {
    return new Agent<>(channel, id, output, tools, toolExecutor, timeout);
  }

  /** Runs the agent on a prompt alone. */
  public Outcome<T> run(String prompt) {
    return run(RunRequest.newBuilder().setPrompt(prompt).build());
  }

  /**
   * Runs the agent to its end. Interrupting the thread hangs up, which ends any run that is not
   * durable.
   *
   * @param request gets this agent's id and schema, unless it has its own or resumes a run
   * @throws TenonException if the run fails
   */
  public Outcome<T> run(RunRequest request) {
    if (!tools.declarations().isEmpty()) {
      try (RunStream<T> stream = converse(request, false)) {
        return stream.outcome();
      }
    }
    try {
      return output.outcome(unary(request));
    } catch (StatusRuntimeException e) {
      throw TenonException.of(e, null);
    }
  }

  /** Starts a run on a prompt alone. */
  public RunStream<T> stream(String prompt) {
    return stream(RunRequest.newBuilder().setPrompt(prompt).build());
  }

  /** Starts a run whose events can be read. */
  public RunStream<T> stream(RunRequest request) {
    return converse(request, true);
  }

  private RunResponse unary(RunRequest request) {
    return AgentServiceGrpc.newBlockingStub(channel)
        .withDeadline(deadline())
        .run(complete(request));
  }

  private RunStream<T> converse(RunRequest request, boolean keepEvents) {
    var stub = AgentServiceGrpc.newStub(channel).withDeadline(deadline());
    var conversation = new Conversation(complete(request), tools, toolExecutor, keepEvents);
    conversation.start(stub);
    return new RunStream<>(conversation, output);
  }

  private Deadline deadline() {
    return timeout == null
        ? null
        : Deadline.after(TimeUnit.NANOSECONDS.convert(timeout), TimeUnit.NANOSECONDS);
  }

  private RunRequest complete(RunRequest request) {
    if (request.hasResume()) {
      return request;
    }
    RunRequest.Builder full = request.toBuilder();
    if (!request.hasAgent() && !request.hasAgentId() && !id.isEmpty()) {
      full.setAgentId(id);
    }
    if (!request.hasOutputSchema() && output.schema() != null) {
      full.setOutputSchema(output.schema());
    }
    return full.build();
  }
}
