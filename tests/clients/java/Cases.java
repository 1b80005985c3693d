import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.JsonTypeName;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Scanner;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import tenon.client.Client;
import tenon.client.OutputTypeException;
import tenon.client.RunStream;
import tenon.client.Tool;
import tenon.client.ToolService;
import tenon.v1.Interaction;
import tenon.v1.Question;
import tenon.v1.Usage;
import tools.jackson.databind.json.JsonMapper;

/**
 * The cases of ../test_go_and_java.py. For each line {"case", "address"} it prints {"value"} or
 * {"error"}.
 */
final class Cases {
  enum Colour {
    RED,
    GREEN
  }

  record Node(
      byte size,
      long id,
      Colour colour,
      Instant at,
      Map<String, Integer> counts,
      Optional<String> note,
      @Nullable Node next) {}

  @JsonTypeInfo(use = JsonTypeInfo.Id.NAME, property = "kind")
  @JsonSubTypes({@JsonSubTypes.Type(Card.class), @JsonSubTypes.Type(Cash.class)})
  sealed interface Payment {}

  @JsonTypeName("card")
  record Card(String last4) implements Payment {}

  @JsonTypeName("cash")
  record Cash(java.math.BigDecimal amount) implements Payment {}

  record Own(List<Payment> payments, LocalDateTime at, byte[] data, Optional<Short> count) {
    static final String NOT_A_PROPERTY = "constant";
  }

  record Nested(Usage usage) {}

  record Picky() {
    Picky {
      if (Instant.now().isAfter(Instant.EPOCH)) {
        throw new IllegalArgumentException("never good enough");
      }
    }
  }

  public static void main(String[] args) {
    var json = new JsonMapper();
    for (Scanner input = new Scanner(System.in); input.hasNextLine(); ) {
      var line = json.readTree(input.nextLine());
      Map<String, ?> report;
      try {
        report = Map.of("value", play(line.get("case").asString(), line.get("address").asString()));
      } catch (IOException | RuntimeException e) {
        report = Map.of("error", e.toString());
      }
      System.out.println(json.writeValueAsString(report));
    }
    System.exit(0);
  }

  private static Object play(String name, String address) throws IOException {
    if (name.equals("serve")) {
      ToolService.serve(address);
      return "serving";
    }
    try (Client client = new Client(address)) {
      return switch (name) {
        case "node" -> output(client, Node.class);
        case "own_types" -> output(client, Own.class);
        case "protobuf" -> protobuf(output(client, Interaction.class));
        case "nested_protobuf" -> output(client, Nested.class);
        case "picky" -> output(client, Picky.class);
        case "trouble" -> trouble(client);
        case "steer" -> steer(client);
        default -> throw new IllegalArgumentException("no such case");
      };
    } catch (OutputTypeException e) {
      return e.response().getOutputJson();
    }
  }

  private static <T> T output(Client client, Class<T> type, Tool... tools) {
    return client.agent("", type, tools).run("Hello.").output();
  }

  private static Object protobuf(Interaction message) {
    return List.of(message.getId(), message.getUsage().getInputTokens());
  }

  private static Object trouble(Client client) {
    var stopped = new CompletableFuture<String>();
    Tool.Action slow =
        context -> {
          try {
            return stopped.get();
          } finally {
            stopped.complete("stopped");
          }
        };
    Tool.Action crash =
        context -> {
          throw new AssertionError("secret");
        };
    return output(
        client,
        String.class,
        Tool.of("slow", "", slow).withTimeout(Duration.ofSeconds(1)),
        Tool.of("watch", "", context -> stopped.get()),
        Tool.of("crash", "", crash),
        Tool.of("message", "", context -> Question.newBuilder().setText("a < b").build()));
  }

  private static Object steer(Client client) {
    var stream = new CompletableFuture<RunStream<String>>();
    Tool nudge = Tool.of("nudge", "", context -> stream.get().steer("In French."));
    stream.complete(client.agent("", nudge).stream("Hello."));
    return List.of(stream.join().outcome().output(), stream.join().steer("Too late."));
  }
}
