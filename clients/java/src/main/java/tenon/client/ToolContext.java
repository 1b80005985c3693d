package tenon.client;

import java.util.Map;

/**
 * What a tool knows beyond its arguments.
 *
 * @param values the run's context, which the model neither sees nor sets
 * @param idempotencyKey the same whenever this one call is sent again
 */
public record ToolContext(Map<String, String> values, String idempotencyKey) {}
