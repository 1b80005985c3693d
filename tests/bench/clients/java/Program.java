import io.grpc.Grpc;
import io.grpc.InsecureChannelCredentials;
import io.grpc.ManagedChannel;
import io.grpc.stub.StreamObserver;
import java.util.List;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import tenon.client.Client;
import tenon.client.Tool;
import tenon.v1.AgentServiceGrpc;
import tenon.v1.ConverseRequest;
import tenon.v1.Response;
import tenon.v1.RunEvent;
import tenon.v1.RunRequest;
import tenon.v1.ToolCall;
import tools.jackson.databind.json.JsonMapper;

/** The program of ../README.md. */
final class Program {
  record Support(String answer, List<String> actionsTaken, boolean needsHuman) {}

  record Item(String sku) {}

  private static final String PROMPT = "Resolve the billing question.";
  private static final String ITEM_SCHEMA =
      """
      {"type":"object","properties":{"sku":{"type":"string"}},"required":["sku"],\
      "additionalProperties":false}\
      """;
  private static final String OUTPUT_SCHEMA =
      """
      {"type":"object","properties":{"answer":{"type":"string"},"actionsTaken":{"type":"array",\
      "items":{"type":"string"}},"needsHuman":{"type":"boolean"}},\
      "required":["answer","actionsTaken","needsHuman"],"additionalProperties":false}\
      """;
  private static final JsonMapper JSON = new JsonMapper();
  private static final Executor THREADS = Executors.newCachedThreadPool();

  public static void main(String[] args) {
    String target = args[0].replaceFirst("unix:(//)?", "unix://");
    var channel = Grpc.newChannelBuilder(target, InsecureChannelCredentials.create()).build();
    var client = new Client(args[0]);
    Tool stock = Tool.of("stock", "", Item.class, (item, context) -> stock(item));
    var agents =
        Map.of(
            "plain", client.agent("plain", Support.class),
            "tools", client.agent("tools", Support.class, stock));
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
      var line = JSON.readTree(input.nextLine());
      String work = line.get("work").asString();
      boolean thin = line.get("layer").asString().equals("thin");
      for (int left = line.get("runs").asInt(); left > 0; left--) {
        Support output = thin ? agents.get(work).run(PROMPT).output() : raw(channel, work);
        if (output.needsHuman()) {
          System.exit(1);
        }
      }
      System.out.println("{}");
    }
    System.exit(0);
  }

  private static Object stock(Item item) {
    return Map.of("left", 3);
  }

  private static Support raw(ManagedChannel channel, String work) {
    var request = RunRequest.newBuilder().setAgentId(work).setPrompt(PROMPT);
    request.getOutputSchemaBuilder().setJson(OUTPUT_SCHEMA);
    Response response =
        work.equals("plain")
            ? AgentServiceGrpc.newBlockingStub(channel).run(request.build()).getResponse()
            : new RawConversation().run(channel, request);
    return JSON.readValue(response.getOutputJson(), Support.class);
  }

  private static final class RawConversation implements StreamObserver<RunEvent> {
    private final CompletableFuture<Response> done = new CompletableFuture<>();
    private StreamObserver<ConverseRequest> requests;
    private RunEvent last;

    Response run(ManagedChannel channel, RunRequest.Builder request) {
      var start = ConverseRequest.newBuilder();
      var tool = start.getStartBuilder().setRun(request).addToolsBuilder();
      tool.setName("stock").setInputSchemaJson(ITEM_SCHEMA);
      requests = AgentServiceGrpc.newStub(channel).converse(this);
      send(start);
      return done.join();
    }

    private synchronized void send(ConverseRequest.Builder message) {
      requests.onNext(message.build());
    }

    private void answer(ToolCall call) {
      Object value = stock(JSON.readValue(call.getArgumentsJson(), Item.class));
      var message = ConverseRequest.newBuilder();
      var result = message.getToolResultBuilder();
      result.setCallId(call.getId()).setResultJson(JSON.writeValueAsString(value));
      send(message);
    }

    @Override
    public void onNext(RunEvent event) {
      last = event;
      if (event.hasToolRequest()) {
        THREADS.execute(() -> answer(event.getToolRequest().getCall()));
      }
    }

    @Override
    public void onError(Throwable failure) {
      done.completeExceptionally(failure);
    }

    @Override
    public void onCompleted() {
      done.complete(last.getResponse());
    }
  }
}
