package tenon.client;

import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tenon.v1.CallToolResponse;

/** Tools by name. */
final class Toolbox {
  private final Map<String, Tool> byName = new HashMap<>();
  private final List<tenon.v1.Tool> declarations;

  Toolbox(Tool... tools) {
    for (Tool tool : tools) {
      if (byName.put(tool.declaration.getName(), tool) != null) {
        throw new IllegalArgumentException("two tools are named " + tool.declaration.getName());
      }
    }
    declarations = Stream.of(tools).map(tool -> tool.declaration).toList();
  }

  static CallToolResponse error(String message) {
    boolean silent = message == null || message.isEmpty();
    return CallToolResponse.newBuilder().setError(silent ? "the tool failed" : message).build();
  }

  List<tenon.v1.Tool> declarations() {
    return declarations;
  }

  /** Never throws. */
  CallToolResponse call(String name, String argumentsJson, ToolContext context) {
    Tool tool = byName.get(name);
    if (tool == null) {
      return error("there is no tool named " + name);
    }
    try {
      String result = Json.write(tool.function.call(argumentsJson, context));
      return CallToolResponse.newBuilder().setResultJson(result).build();
    } catch (Exception e) {
      return error(e.getMessage());
    } catch (Error e) {
      // Nobody above this thread would see it, and the run would wait out the tool's time-out.
      System.getLogger("tenon").log(Level.ERROR, "tool " + name + " failed", e);
      return error(null);
    }
  }
}
