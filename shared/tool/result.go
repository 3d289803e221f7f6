package tool

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"reflect"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Marshal returns v as a result shows it: compact JSON without HTML escaping.
// Use it to measure a result against a budget, and in a MarshalJSON method.
func Marshal(v any) ([]byte, error) {
	var b bytes.Buffer
	enc := json.NewEncoder(&b)
	enc.SetEscapeHTML(false)
	if err := enc.Encode(v); err != nil {
		return nil, err
	}
	return bytes.TrimSuffix(b.Bytes(), []byte("\n")), nil
}

// Image is a picture that goes to the model beside a result.
type Image struct {
	MIMEType string
	Data     []byte
}

// Illustrated is a result that carries images.
type Illustrated interface{ Images() []Image }

type progressKey struct{}

// Progress tells a client that asked for it how far a long call has come.
// Done must grow from one report to the next; a total of 0 means unknown.
func Progress(ctx context.Context, done, total int, message string) {
	if report, ok := ctx.Value(progressKey{}).(func(int, int, string)); ok {
		report(done, total, message)
	}
}

func encodeResult(v any) ([]byte, error) {
	data, err := Marshal(v)
	if err != nil {
		return nil, err
	}
	if bytes.Contains(data, []byte("null")) {
		f := filler{data: data, dec: json.NewDecoder(bytes.NewReader(data))}
		f.dec.UseNumber()
		if err := f.walk(cachedSchema(reflect.TypeOf(v), output)); err != nil {
			return nil, err
		}
		data = append(f.out, data[f.copied:]...)
	}
	return fault.RedactJSON(data), nil
}

// filler rewrites the null of a nil slice or map as [] or {}. It works on the
// JSON because the Go value may be shared with other calls.
type filler struct {
	data, out []byte
	copied    int64
	dec       *json.Decoder
}

func (f *filler) walk(s *Schema) error {
	if s == nil || !s.is("array") && !s.is("object") {
		var skipped json.RawMessage
		return f.dec.Decode(&skipped)
	}
	token, err := f.dec.Token()
	if err != nil {
		return err
	}
	if token == nil && !s.is("null") {
		empty := "{}"
		if s.is("array") {
			empty = "[]"
		}
		end := f.dec.InputOffset()
		f.out = append(append(f.out, f.data[f.copied:end-int64(len("null"))]...), empty...)
		f.copied = end
	}
	open, ok := token.(json.Delim)
	if !ok {
		return nil
	}
	for f.dec.More() {
		member := s.Items
		if open == '{' {
			name, err := f.dec.Token()
			if err != nil {
				return err
			}
			member = cmp.Or(s.property(name.(string)), s.Values)
		}
		if err := f.walk(member); err != nil {
			return err
		}
	}
	_, err = f.dec.Token()
	return err
}
