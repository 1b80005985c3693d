package tenon.client;

import com.google.protobuf.util.Durations;
import java.time.Duration;
import tenon.v1.Approval;

/** A function that the model may call. It is immutable. */
public final class Tool {
  /**
   * A tool's work. The result is written as JSON, and an exception's message goes to the model.
   *
   * @param <I> the record of its arguments
   */
  @FunctionalInterface
  public interface Function<I> {
    /** May be called from several threads at once. */
    Object call(I input, ToolContext context) throws Exception;
  }

  /** The work of a tool without arguments. */
  @FunctionalInterface
  public interface Action {
    /** May be called from several threads at once. */
    Object call(ToolContext context) throws Exception;
  }

  final tenon.v1.Tool declaration;

  /** Takes the arguments as JSON. */
  final Function<String> function;

  private Tool(tenon.v1.Tool.Builder declaration, Function<String> function) {
    this.declaration = declaration.build();
    this.function = function;
  }

  /** A tool whose arguments are the components of a record. */
  public static <I> Tool of(String name, String description, Class<I> input, Function<I> function) {
    return new Tool(
        declare(name, description).setInputSchemaJson(Schemas.of(input)),
        (json, context) -> function.call(Json.read(json, input), context));
  }

  /** A tool without arguments. */
  public static Tool of(String name, String description, Action action) {
    return new Tool(declare(name, description), (json, context) -> action.call(context));
  }

  /** A copy that pauses the run before each call, until a person agrees. */
  public Tool needsApproval() {
    return new Tool(declaration.toBuilder().setApproval(Approval.APPROVAL_REQUIRED), function);
  }

  /** A copy whose calls may safely be repeated. */
  public Tool idempotent() {
    return new Tool(declaration.toBuilder().setIdempotent(true), function);
  }

  /** A copy with this limit on one call. The default is 60 seconds. */
  public Tool withTimeout(Duration limit) {
    var timeout = Durations.fromNanos(limit.toNanos());
    return new Tool(declaration.toBuilder().setTimeout(timeout), function);
  }

  private static tenon.v1.Tool.Builder declare(String name, String description) {
    return tenon.v1.Tool.newBuilder().setName(name).setDescription(description);
  }
}
