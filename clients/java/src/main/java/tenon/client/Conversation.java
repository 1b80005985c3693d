package tenon.client;

import io.grpc.Context;
import io.grpc.Status;
import io.grpc.stub.ClientCallStreamObserver;
import io.grpc.stub.StreamObserver;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.RejectedExecutionException;
import tenon.v1.AgentServiceGrpc.AgentServiceStub;
import tenon.v1.CallToolResponse;
import tenon.v1.ConverseRequest;
import tenon.v1.ConverseStart;
import tenon.v1.RunEvent;
import tenon.v1.RunRequest;
import tenon.v1.ToolCall;
import tenon.v1.ToolRequest;
import tenon.v1.ToolResult;

/** One Converse call. It serves tools whether or not anyone reads its events. */
final class Conversation implements StreamObserver<RunEvent> {
  private final RunRequest request;
  private final Toolbox tools;
  private final Executor toolExecutor;
  private final boolean keepEvents;

  // The monitor guards these.
  private final Queue<RunEvent> unread = new ArrayDeque<>();
  private final Map<String, Future<?>> running = new HashMap<>();
  private ClientCallStreamObserver<ConverseRequest> call;
  private RunEvent last;
  private boolean ended;
  private Throwable failure;

  Conversation(RunRequest request, Toolbox tools, Executor toolExecutor, boolean keepEvents) {
    this.request = request;
    this.tools = tools;
    this.toolExecutor = toolExecutor;
    this.keepEvents = keepEvents;
  }

  synchronized void start(AgentServiceStub stub) {
    call = (ClientCallStreamObserver<ConverseRequest>) stub.converse(this);
    var start = ConverseStart.newBuilder().setRun(request).addAllTools(tools.declarations());
    send(ConverseRequest.newBuilder().setStart(start));
  }

  /** Returns false if the run has ended. */
  synchronized boolean send(ConverseRequest.Builder message) {
    if (!ended) {
      call.onNext(message.build());
    }
    return !ended;
  }

  /** Waits for an event before the outcome, and returns null when there are no more. */
  synchronized RunEvent next() {
    try {
      while (unread.isEmpty() && !ended) {
        wait();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      cancel();
    }
    return unread.poll();
  }

  /** Skips to the last event, or throws why the run failed. */
  synchronized RunEvent finish() {
    while (next() != null) {
      unread.clear();
    }
    if (last != null && !last.hasError()) {
      return last;
    }
    if (failure == null) {
      failure = Status.INTERNAL.withDescription("the stream had no outcome").asException();
    }
    throw TenonException.of(failure, last == null ? null : last.getError());
  }

  synchronized void cancel() {
    unread.clear();
    if (!ended) {
      String reason = "the caller cancelled the run";
      end(Status.CANCELLED.withDescription(reason).asRuntimeException());
      call.cancel(reason, null);
    }
  }

  @Override
  public void onNext(RunEvent event) {
    // Outside the monitor, since the user's executor may block or run the tool in place.
    if (event.hasToolRequest()) {
      startTool(event.getToolRequest());
    } else {
      record(event);
    }
  }

  @Override
  public void onError(Throwable cause) {
    end(cause);
  }

  @Override
  public void onCompleted() {
    end(null);
  }

  private synchronized void end(Throwable cause) {
    if (!ended) {
      ended = true;
      failure = cause;
      running.values().forEach(tool -> tool.cancel(true));
      running.clear();
      notifyAll();
    }
  }

  private synchronized void record(RunEvent event) {
    if (ended) {
      return;
    }
    switch (event.getEventCase()) {
      case RESPONSE, INTERACTION, BLOCKED, ERROR -> last = event;
      case EVENT_NOT_SET -> {
        // A kind that this client does not know.
      }
      default -> {
        // A result for a call that is still running says that it has timed out.
        Future<?> late = running.remove(event.getToolResult().getCallId());
        if (late != null) {
          late.cancel(true);
        }
        if (keepEvents) {
          unread.add(event);
          notifyAll();
        }
      }
    }
  }

  private void startTool(ToolRequest asked) {
    ToolCall tool = asked.getCall();
    var context = new ToolContext(asked.getContextMap(), asked.getIdempotencyKey());
    Runnable work =
        () -> answer(tool.getId(), tools.call(tool.getName(), tool.getArgumentsJson(), context));
    var task = new FutureTask<Void>(Context.current().wrap(work), null);
    synchronized (this) {
      if (ended) {
        return;
      }
      running.put(tool.getId(), task);
    }
    try {
      toolExecutor.execute(task);
    } catch (RejectedExecutionException e) {
      answer(tool.getId(), Toolbox.error("the application is too busy to run the tool"));
    }
  }

  private synchronized void answer(String callId, CallToolResponse response) {
    if (running.remove(callId) == null) {
      return;
    }
    var result = ToolResult.newBuilder().setCallId(callId);
    if (response.hasError()) {
      result.setError(response.getError());
    } else {
      result.setResultJson(response.getResultJson());
    }
    send(ConverseRequest.newBuilder().setToolResult(result));
  }
}
