import io.grpc.Server;
import io.grpc.Status;
import io.grpc.TlsChannelCredentials;
import java.io.File;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Scanner;
import java.util.concurrent.Exchanger;
import tenon.client.Agent;
import tenon.client.Client;
import tenon.client.Decisions;
import tenon.client.Outcome;
import tenon.client.RunStream;
import tenon.client.StructuredOutputException;
import tenon.client.TenonException;
import tenon.client.Tool;
import tenon.client.ToolService;
import tenon.v1.Decision;
import tenon.v1.RunEvent;
import tenon.v1.RunRequest;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The scenario program of ../README.md. */
final class Scenario {
  record Support(String answer, List<String> actionsTaken, boolean needsHuman) {}

  record Ledger(long id) {}

  record Item(String sku) {}

  record Bill(String invoice) {}

  private static final JsonMapper JSON = new JsonMapper();
  private static final Map<String, Class<?>> OUTPUTS =
      Map.of("", String.class, "support", Support.class, "ledger", Ledger.class);
  private static final Exchanger<String> MEETING = new Exchanger<>();
  private static final Tool[] TOOLS = {
    Tool.of("stock", "Counts what is left.", Item.class, (item, context) -> stock(item.sku())),
    Tool.of("meet", "", context -> MEETING.exchange("met")),
    Tool.of("refund", "", Bill.class, (bill, context) -> "refunded " + bill.invoice())
        .needsApproval(),
    Tool.of("next_id", "", Ledger.class, (ledger, context) -> new Ledger(ledger.id() + 1)),
    Tool.of(
        "whoami",
        "",
        context ->
            Map.of(
                "tenant", context.values().get("tenant"),
                "user", context.values().getOrDefault("user", ""),
                "key", context.idempotencyKey())),
  };

  private final JsonNode command;
  private final ObjectNode report = JSON.createObjectNode();

  private Scenario(String line) {
    command = JSON.readTree(line);
  }

  public static void main(String[] args) throws IOException {
    List<Server> servers = new ArrayList<>();
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
      var scenario = new Scenario(input.nextLine());
      if (scenario.text("mode").equals("serve")) {
        servers.add(ToolService.serve(scenario.text("address"), TOOLS));
        scenario.report.put("type", "serving");
      } else {
        scenario.play();
      }
      System.out.println(scenario.report);
    }
    servers.forEach(Server::shutdownNow);
  }

  private static Object stock(String sku) throws IOException {
    if (sku.equals("none")) {
      throw new IOException("no such sku");
    }
    return Map.of("left", 3);
  }

  private String text(String field) {
    return command.has(field) ? command.get(field).asString() : "";
  }

  private Client client() throws IOException {
    var builder = Client.builder().address(text("address"));
    if (command.has("token")) {
      builder.token(text("token"));
    }
    if (command.has("ca_file")) {
      builder.tls(
          TlsChannelCredentials.newBuilder().trustManager(new File(text("ca_file"))).build());
    }
    return builder.build();
  }

  private RunRequest request() {
    var request = RunRequest.newBuilder().setPrompt(text("prompt"));
    if (command.has("resume")) {
      Decision yes = command.has("answer") ? Decisions.answer(text("answer")) : Decisions.approve();
      Decision decision = command.has("deny") ? Decisions.deny(text("deny")) : yes;
      request = Decisions.resume(text("resume"), decision).toBuilder();
    }
    for (var value : command.path("context").properties()) {
      request.putContext(value.getKey(), value.getValue().asString());
    }
    if (command.has("pdf")) {
      var data = com.google.protobuf.ByteString.copyFromUtf8(text("pdf"));
      request.addAttachmentsBuilder().setMediaType("application/pdf").setData(data);
    }
    return request.setSessionId(text("session_id")).setRequestId(text("request_id")).build();
  }

  private void play() throws IOException {
    try (Client client = client()) {
      Tool[] tools = command.path("tools").asBoolean(false) ? TOOLS : new Tool[0];
      Agent<?> agent = client.agent(text("agent"), OUTPUTS.get(text("output")), tools);
      if (command.has("timeout_ms")) {
        agent = agent.withTimeout(Duration.ofMillis(command.get("timeout_ms").asLong()));
      }
      describe(text("mode").equals("run") ? agent.run(request()) : read(agent.stream(request())));
    } catch (TenonException e) {
      report.put("type", e.code() == Status.Code.CANCELLED ? "cancelled" : "error");
      report.put("code", e.code().name()).put("kind", e.kind().name());
      report.put("message", e.getMessage());
      var pointers = report.putArray("violations");
      if (e instanceof StructuredOutputException invalid) {
        invalid.details().getViolationsList().forEach(each -> pointers.add(each.getPointer()));
      }
    }
  }

  private Outcome<?> read(RunStream<?> stream) {
    var kinds = report.putArray("events");
    var deltas = new StringBuilder();
    for (RunEvent event : stream) {
      String kind = event.getEventCase().name().toLowerCase(Locale.ROOT);
      kinds.add(kind);
      deltas.append(event.getTextDelta().getText());
      if (kind.equals(text("cancel_after"))) {
        stream.close();
      }
    }
    report.put("deltas", deltas.toString());
    return stream.outcome();
  }

  private void describe(Outcome<?> outcome) {
    if (outcome instanceof Outcome.Response<?> response) {
      report.put("type", "response").put("run_id", response.runId());
      report.put("attempts", response.details().getAttempts());
      report.put("text", response.details().getText());
      report.set("output", JSON.valueToTree(response.output()));
    } else if (outcome instanceof Outcome.Interaction<?> pause) {
      report.put("type", "interaction").put("id", pause.details().getId());
      var approvals = report.putArray("approvals");
      var questions = report.putArray("questions");
      pause.details().getApprovalsList().forEach(call -> approvals.add(call.getName()));
      pause.details().getQuestionsList().forEach(question -> questions.add(question.getText()));
    } else if (outcome instanceof Outcome.Blocked<?> blocked) {
      report.put("type", "blocked").put("guardrail", blocked.details().getGuardrail());
      report.put("reason", blocked.details().getReason());
    }
  }
}
