package tenon.client;

import com.google.protobuf.DescriptorProtos.FileDescriptorProto;
import com.google.protobuf.DescriptorProtos.FileDescriptorSet;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FileDescriptor;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import java.util.LinkedHashMap;
import java.util.Map;
import tenon.v1.ProtobufType;
import tenon.v1.Response;
import tenon.v1.RunEvent;
import tenon.v1.RunResponse;
import tenon.v1.SchemaSource;
import tools.jackson.core.JacksonException;

/** The schema to send for a type, null for text, and how to read an answer as that type. */
record OutputType<T>(SchemaSource schema, Reader<T> reader) {
  interface Reader<T> {
    T read(Response response) throws InvalidProtocolBufferException;
  }

  static <T> OutputType<T> of(Class<T> type) {
    if (type == String.class) {
      return new OutputType<>(null, response -> type.cast(text(response)));
    }
    var schema = SchemaSource.newBuilder();
    if (Message.class.isAssignableFrom(type)) {
      Message empty = emptyMessage(type);
      schema.setProtobuf(describe(empty.getDescriptorForType()));
      return new OutputType<>(
          schema.build(), response -> type.cast(response.getOutput().unpackSameTypeAs(empty)));
    }
    schema.setJson(Schemas.of(type));
    return new OutputType<>(schema.build(), response -> Json.read(response.getOutputJson(), type));
  }

  Outcome<T> outcome(RunResponse end) {
    return switch (end.getOutcomeCase()) {
      case INTERACTION -> new Outcome.Interaction<>(end.getRunId(), end.getInteraction());
      case BLOCKED -> new Outcome.Blocked<>(end.getRunId(), end.getBlocked());
      default -> response(end.getRunId(), end.getResponse());
    };
  }

  Outcome<T> outcome(RunEvent end) {
    return switch (end.getEventCase()) {
      case INTERACTION -> new Outcome.Interaction<>(end.getRunId(), end.getInteraction());
      case BLOCKED -> new Outcome.Blocked<>(end.getRunId(), end.getBlocked());
      default -> response(end.getRunId(), end.getResponse());
    };
  }

  private Outcome<T> response(String runId, Response response) {
    try {
      return new Outcome.Response<>(runId, reader.read(response), response);
    } catch (InvalidProtocolBufferException | JacksonException e) {
      throw new OutputTypeException(response, e);
    }
  }

  private static String text(Response response) {
    return response.getOutputJson().isEmpty() ? response.getText() : response.getOutputJson();
  }

  private static Message emptyMessage(Class<?> type) {
    try {
      return (Message) type.getMethod("getDefaultInstance").invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new IllegalArgumentException(type + " is not a generated message", e);
    }
  }

  private static ProtobufType describe(Descriptor message) {
    var files = new LinkedHashMap<String, FileDescriptorProto>();
    collect(message.getFile(), files);
    var set = FileDescriptorSet.newBuilder().addAllFile(files.values()).build();
    return ProtobufType.newBuilder()
        .setMessage(message.getFullName())
        .setDescriptorSet(set.toByteString())
        .build();
  }

  private static void collect(FileDescriptor file, Map<String, FileDescriptorProto> files) {
    // The daemon has its own copy of the well-known types.
    if (!files.containsKey(file.getName()) && !file.getPackage().equals("google.protobuf")) {
      file.getDependencies().forEach(dependency -> collect(dependency, files));
      files.put(file.getName(), file.toProto());
    }
  }
}
