package tenon.client;

import com.fasterxml.classmate.ResolvedType;
import com.github.victools.jsonschema.generator.CustomDefinition;
import com.github.victools.jsonschema.generator.FieldScope;
import com.github.victools.jsonschema.generator.Option;
import com.github.victools.jsonschema.generator.OptionPreset;
import com.github.victools.jsonschema.generator.SchemaGenerationContext;
import com.github.victools.jsonschema.generator.SchemaGenerator;
import com.github.victools.jsonschema.generator.SchemaGeneratorConfigBuilder;
import com.github.victools.jsonschema.generator.SchemaVersion;
import com.github.victools.jsonschema.module.jackson.JacksonOption;
import com.github.victools.jsonschema.module.jackson.JacksonSchemaModule;
import com.google.common.primitives.Primitives;
import com.google.protobuf.Message;
import java.lang.annotation.Annotation;
import java.lang.reflect.Field;
import java.time.Duration;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/** The JSON Schema of what {@link Json} can read into a class. */
final class Schemas {
  private static final String TIME = "([01]\\d|2[0-3]):[0-5]\\d(:[0-5]\\d(\\.\\d{1,9})?)?";

  /** Types for which a value could fit the library's schema and not the Java type. */
  private static final Map<Class<?>, ObjectNode> LEAVES =
      Map.of(
          Byte.class, integer(Byte.MIN_VALUE, Byte.MAX_VALUE),
          Short.class, integer(Short.MIN_VALUE, Short.MAX_VALUE),
          Integer.class, integer(Integer.MIN_VALUE, Integer.MAX_VALUE),
          Long.class, integer(Long.MIN_VALUE, Long.MAX_VALUE),
          Character.class, string().put("minLength", 1).put("maxLength", 1),
          byte[].class, string().put("contentEncoding", "base64"),
          Duration.class, string().put("pattern", "^P(\\d+D)?(T(\\d+H)?(\\d+M)?([\\d.]+S)?)?$"),
          LocalTime.class, string().put("pattern", "^" + TIME + "$"),
          LocalDateTime.class, string().put("pattern", "^\\d{4}-\\d\\d-\\d\\dT" + TIME + "$"));

  private Schemas() {}

  static String of(Class<?> type) {
    var config =
        new SchemaGeneratorConfigBuilder(SchemaVersion.DRAFT_2020_12, OptionPreset.PLAIN_JSON)
            .with(Option.FORBIDDEN_ADDITIONAL_PROPERTIES_BY_DEFAULT)
            .with(Option.MAP_VALUES_AS_ADDITIONAL_PROPERTIES, Option.STANDARD_FORMATS)
            .without(Option.PUBLIC_STATIC_FIELDS, Option.VALUES_FROM_CONSTANT_FIELDS)
            .with(
                new JacksonSchemaModule(
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONPROPERTY,
                    JacksonOption.FLATTENED_ENUMS_FROM_JSONVALUE));
    config
        .forTypesInGeneral()
        .withCustomDefinitionProvider(Schemas::leaf)
        // A model writes properties in the schema's order, so they stay as declared.
        .withPropertySorter((first, second) -> 0);
    config
        .forFields()
        .withRequiredCheck(field -> !isOptional(field))
        .withNullableCheck(field -> !field.isFakeContainerItemScope() && isOptional(field));
    return new SchemaGenerator(config.build()).generateSchema(type).toString();
  }

  /** An Optional, or marked with any library's Nullable that is kept at run time. */
  private static boolean isOptional(FieldScope scope) {
    Field field = scope.getRawMember();
    return field.getType() == Optional.class
        || Stream.of(field.getAnnotations(), field.getAnnotatedType().getAnnotations())
            .flatMap(Stream::of)
            .map(Annotation::annotationType)
            .anyMatch(annotation -> annotation.getSimpleName().equals("Nullable"));
  }

  private static CustomDefinition leaf(ResolvedType type, SchemaGenerationContext context) {
    if (type.isInstanceOf(Message.class)) {
      throw new IllegalArgumentException(
          "the protobuf message " + type + " can only be a whole output type");
    }
    ObjectNode schema = LEAVES.get(Primitives.wrap(type.getErasedType()));
    return schema == null
        ? null
        : new CustomDefinition(
            schema.deepCopy(),
            CustomDefinition.DefinitionType.INLINE,
            CustomDefinition.AttributeInclusion.NO);
  }

  private static ObjectNode integer(long low, long high) {
    ObjectNode schema = JsonNodeFactory.instance.objectNode();
    return schema.put("type", "integer").put("minimum", low).put("maximum", high);
  }

  private static ObjectNode string() {
    return JsonNodeFactory.instance.objectNode().put("type", "string");
  }
}
