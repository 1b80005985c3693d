package tenon

import (
	"encoding"
	"encoding/json"
	"fmt"
	"math"
	"math/big"
	"reflect"
	"regexp"
	"strings"
	"time"

	"github.com/invopop/jsonschema"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protodesc"
	"google.golang.org/protobuf/reflect/protoreflect"
	"google.golang.org/protobuf/types/descriptorpb"

	"tenon.invalid/tenon/tenonv1"
)

func outputSchema[T any]() (*tenonv1.SchemaSource, error) {
	switch zero := any(*new(T)).(type) {
	case string:
		return nil, nil
	case proto.Message:
		return protobufSchema(zero.ProtoReflect().Descriptor())
	}
	schema, err := jsonSchema(reflect.TypeFor[T]())
	return &tenonv1.SchemaSource{Notation: &tenonv1.SchemaSource_Json{Json: schema}}, err
}

func protobufSchema(message protoreflect.MessageDescriptor) (*tenonv1.SchemaSource, error) {
	files := new(descriptorpb.FileDescriptorSet)
	seen := map[string]bool{}
	var add func(protoreflect.FileDescriptor)
	add = func(file protoreflect.FileDescriptor) {
		// The daemon has its own copy of the well-known types.
		if seen[file.Path()] || file.Package() == "google.protobuf" {
			return
		}
		seen[file.Path()] = true
		for i := range file.Imports().Len() {
			add(file.Imports().Get(i).FileDescriptor)
		}
		files.File = append(files.File, protodesc.ToFileDescriptorProto(file))
	}
	add(message.ParentFile())
	set, err := proto.Marshal(files)
	schema := &tenonv1.ProtobufType{Message: string(message.FullName()), DescriptorSet: set}
	return &tenonv1.SchemaSource{Notation: &tenonv1.SchemaSource_Protobuf{Protobuf: schema}}, err
}

// jsonSchema describes what encoding/json can read into root.
func jsonSchema(root reflect.Type) (text string, err error) {
	// The library panics on a type that JSON lacks, such as a channel.
	defer func() {
		if reason := recover(); reason != nil {
			err = fmt.Errorf("tenon: %v has no schema: %v", root, reason)
		}
	}()
	for root.Kind() == reflect.Pointer {
		root = root.Elem()
	}
	name := uniqueNames()
	reflector := jsonschema.Reflector{
		Anonymous:        true,
		ExpandedStruct:   true,
		Namer:            name,
		Mapper:           leafSchema,
		AdditionalFields: nullableFields,
	}
	data, err := json.Marshal(reflector.ReflectFromType(root))
	// ExpandedStruct moves the root out of $defs, but leaves the references to it.
	return strings.ReplaceAll(string(data), `"$ref":"#/$defs/`+name(root)+`"`, `"$ref":"#"`), err
}

var notInName = regexp.MustCompile(`\W+`)

// uniqueNames keeps apart types of the same name, which the library would take for one.
func uniqueNames() func(reflect.Type) string {
	owners := map[string]reflect.Type{}
	return func(t reflect.Type) string {
		name := notInName.ReplaceAllString(t.Name(), "_")
		for name != "" && owners[name] != nil && owners[name] != t {
			name += "_"
		}
		owners[name] = t
		return name
	}
}

// leafSchema corrects the library where a value could fit its schema and not the Go type.
func leafSchema(t reflect.Type) *jsonschema.Schema {
	switch value := reflect.New(t).Interface().(type) {
	case interface{ JSONSchema() *jsonschema.Schema }:
		// The library would miss a method with a pointer receiver.
		own := *value.JSONSchema()
		return &own // A copy, since a field's tags are written into it.
	case interface{ JSONSchemaExtend(*jsonschema.Schema) }, *time.Time:
		return nil
	case proto.Message:
		panic(fmt.Sprintf("the protobuf message %v can only be a whole output type, as a pointer", t))
	case *big.Int:
		return &jsonschema.Schema{Type: "integer"}
	case *json.Number:
		return &jsonschema.Schema{Type: "number"}
	case encoding.TextUnmarshaler:
		return &jsonschema.Schema{Type: "string"}
	}
	switch zero := reflect.Zero(t); {
	case zero.CanInt():
		return integerSchema(int64(math.MinInt64)>>(64-t.Bits()), math.MaxInt64>>(64-t.Bits()))
	case zero.CanUint():
		return integerSchema(0, math.MaxUint64>>(64-t.Bits()))
	}
	return nil
}

func integerSchema(low int64, high uint64) *jsonschema.Schema {
	return &jsonschema.Schema{Type: "integer", Minimum: json.Number(fmt.Sprint(low)), Maximum: json.Number(fmt.Sprint(high))}
}

// nullableFields declares again, with the library's tag for null, each pointer that is required.
// Otherwise the model would have to invent a value, and a linked list could never end.
func nullableFields(t reflect.Type) (fields []reflect.StructField) {
	for field := range t.Fields() {
		_, options, _ := strings.Cut(field.Tag.Get("json"), ",")
		keywords := field.Tag.Get("jsonschema")
		if field.Type.Kind() == reflect.Pointer && !field.Anonymous && keywords != "-" && !strings.Contains(options, "omit") {
			field.Tag = reflect.StructTag(fmt.Sprintf("jsonschema:%q %s", "nullable,"+keywords, field.Tag))
			fields = append(fields, field)
		}
	}
	return fields
}
