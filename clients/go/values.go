package tenon

import (
	"cmp"
	"encoding/json"
	"math/big"
	"regexp"
	"strings"

	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"

	"tenon.invalid/tenon/tenonv1"
)

func readOutput[T any](response *tenonv1.Response) (T, error) {
	var output T
	if text, ok := any(&output).(*string); ok {
		*text = cmp.Or(response.OutputJson, response.Text)
		return output, nil
	}
	if none, ok := any(output).(proto.Message); ok {
		message := none.ProtoReflect().New().Interface()
		return message.(T), response.Output.UnmarshalTo(message)
	}
	return readJSON[T](response.OutputJson)
}

// readJSON keeps the digits of a number that lands in an `any`, as a json.Number.
func readJSON[T any](text string) (T, error) {
	value, err := decode[T](text)
	// To JSON Schema, 3.0 and 1e3 are integers. To encoding/json they are not.
	if err != nil {
		if plain := stringOrNumber.ReplaceAllStringFunc(text, plainInteger); plain != text {
			return decode[T](plain)
		}
	}
	return value, err
}

func decode[T any](text string) (value T, err error) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

var stringOrNumber = regexp.MustCompile(`"(?:[^"\\]|\\.)*"|-?\d[-+.\deE]*`)

// plainInteger writes a whole number of up to 256 bits as digits, and leaves any other token alone.
func plainInteger(token string) string {
	const bits = 256
	number, _, err := big.ParseFloat(token, 10, 2*bits, big.ToNearestEven)
	if err != nil || !number.IsInt() || number.MantExp(nil) > bits {
		return token
	}
	whole, _ := number.Int(nil)
	return whole.String()
}

func writeJSON(value any) (string, error) {
	if message, ok := value.(proto.Message); ok {
		// A zero or a false is news to the model too.
		text, err := protojson.MarshalOptions{EmitDefaultValues: true}.Marshal(message)
		return string(text), err
	}
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	// A json.RawMessage can hold bytes that a protobuf string cannot.
	return strings.ToValidUTF8(strings.TrimSuffix(text.String(), "\n"), "\uFFFD"), err
}
