package tenon.client;

import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.MessageOrBuilder;
import com.google.protobuf.util.JsonFormat;
import tools.jackson.core.JsonGenerator;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.SerializationContext;
import tools.jackson.databind.ValueSerializer;
import tools.jackson.databind.cfg.DateTimeFeature;
import tools.jackson.databind.cfg.EnumFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.module.SimpleModule;

/** The user's values, to and from JSON. */
final class Json {
  private static final JsonMapper MAPPER =
      JsonMapper.builder()
          .enable(DeserializationFeature.USE_BIG_DECIMAL_FOR_FLOATS)
          .disable(DateTimeFeature.ADJUST_DATES_TO_CONTEXT_TIME_ZONE)
          // Schemas list an enum's names.
          .disable(EnumFeature.READ_ENUMS_USING_TO_STRING, EnumFeature.WRITE_ENUMS_USING_TO_STRING)
          .addModule(new SimpleModule().addSerializer(MessageOrBuilder.class, new Protobuf()))
          .build();

  private Json() {}

  /** Goes through a tree, or a long written as 9007199254740993.0 would be rounded. */
  static <T> T read(String json, Class<T> type) {
    return MAPPER.treeToValue(MAPPER.readTree(json), type);
  }

  static String write(Object value) {
    return MAPPER.writeValueAsString(value);
  }

  private static final class Protobuf extends ValueSerializer<MessageOrBuilder> {
    // A zero or a false is news to the model too.
    private final JsonFormat.Printer printer =
        JsonFormat.printer().alwaysPrintFieldsWithNoPresence().omittingInsignificantWhitespace();

    @Override
    public void serialize(MessageOrBuilder message, JsonGenerator out, SerializationContext all) {
      try {
        out.writeRawValue(printer.print(message));
      } catch (InvalidProtocolBufferException e) {
        throw new IllegalArgumentException(e.getMessage(), e);
      }
    }
  }
}
