// Package config fills a server's settings from flags, then the environment,
// then a file, then defaults. One struct gives the flags, the checks, the
// doctor's report and the reference docs:
//
//	type Settings struct {
//		File    string `flag:"config" env:"APP_CONFIG" file:"json" desc:"Settings file"`
//		URL     string `flag:"url" env:"APP_URL" json:"url" is:"required" desc:"Service URL"`
//		Retries int    `flag:"retries" env:"APP_RETRIES" json:"retries" default:"2" min:"0" max:"5"`
//		Token   string `env:"APP_TOKEN" is:"secret"`
//	}
//
// The tags are:
//
//	flag, env, json  the setting's name in each source that may give it
//	desc, default    as they say
//	enum, min, max   the valid strings, or the range
//	is               any of required, secret, path and exact (true, but not True), separated by commas
//	file             json, dotenv or custom: the setting names a settings file
//
// A field is a string, bool, int, []string (separated by commas) or an
// [encoding.TextUnmarshaler]. An empty variable counts as unset, except for the
// last kind, which decides for itself.
//
// A variable with "__" in its name follows .NET: case is ignored and ":" may
// stand for "__". One that ends in "__*" fills a map[string]string, by the rest
// of the name in lower case.
package config

import (
	"encoding"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"example.invalid/agile-mcp.git/shared/fault"
)

// Setting describes one setting and, after [Set.Load], where its value came from.
type Setting struct {
	Flag, Env, Key         string
	Desc, Default          string
	Enum                   []string
	Min, Max               string
	Required, Secret, Path bool
	Switch                 bool // a flag without a value

	Value  string `json:"-"` // as given; never a secret
	Source Source `json:"-"`

	exact  bool // true and false are in lower case only
	format string
	field  reflect.Value
}

// Source is where a value came from.
type Source string

// The sources, strongest first.
const (
	FromFlag    Source = "flag"
	FromEnv     Source = "environment"
	FromFile    Source = "file"
	FromDefault Source = "default"
)

// Name is what to call the setting in a message.
func (s *Setting) Name() string {
	switch {
	case s.Flag == "":
		return s.Env
	case s.Env == "":
		return "--" + s.Flag
	}
	return fmt.Sprintf("%s (--%s)", s.Env, s.Flag)
}

// Variables names the setting's variable, as the environment spells it now.
func (s *Setting) Variables() []string {
	var names []string
	prefix, isFamily := strings.CutSuffix(canonical(s.Env), "*")
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		if canonical(name) == prefix || isFamily && strings.HasPrefix(canonical(name), prefix) {
			names = append(names, name)
		}
	}
	if names == nil && !isFamily {
		return []string{s.Env}
	}
	return names
}

// Validator is implemented by settings that have checks beyond their tags.
type Validator interface{ Validate() error }

// FileParser is implemented by settings whose file format is custom. ParseFile
// returns the file's values under the names of their variables.
type FileParser interface {
	ParseFile(path string, text []byte) (map[string]string, error)
}

// Set is the settings of one struct.
type Set struct {
	Settings []*Setting

	target any
	flags  *pflag.FlagSet
}

// Bind declares the flags of the struct that target points to.
func Bind(target any, flags *pflag.FlagSet) *Set {
	set := &Set{target: target, flags: flags}
	v := reflect.ValueOf(target).Elem()
	for _, f := range reflect.VisibleFields(v.Type()) {
		is := strings.Split(f.Tag.Get("is"), ",")
		s := &Setting{
			Flag: f.Tag.Get("flag"), Env: f.Tag.Get("env"), Key: f.Tag.Get("json"),
			Desc: f.Tag.Get("desc"), Default: f.Tag.Get("default"), Min: f.Tag.Get("min"), Max: f.Tag.Get("max"),
			Required: slices.Contains(is, "required"), Secret: slices.Contains(is, "secret"),
			Path:   slices.Contains(is, "path") || f.Tag.Get("file") != "",
			Switch: f.Type.Kind() == reflect.Bool,
			exact:  slices.Contains(is, "exact"), format: f.Tag.Get("file"), field: v.FieldByIndex(f.Index),
		}
		if s.Flag == "" && s.Env == "" {
			continue
		}
		if enum := f.Tag.Get("enum"); enum != "" {
			s.Enum = strings.Split(enum, ",")
		}
		set.Settings = append(set.Settings, s)
		s.declare(flags)
	}
	return set
}

func (s *Setting) declare(flags *pflag.FlagSet) {
	usage := s.Desc
	if s.Enum != nil {
		usage += ": " + strings.Join(s.Enum, ", ")
	}
	if s.Env != "" {
		usage += " [" + s.Env + "]"
	}
	switch {
	case s.Flag == "":
	case s.Secret:
		panic("config: the secret " + s.Env + " must not have a flag")
	case s.Switch:
		flags.Bool(s.Flag, s.Default == "true", usage)
	default:
		flags.String(s.Flag, s.Default, usage)
	}
}

// Load fills the struct, once the flags are parsed.
func (set *Set) Load() error {
	env := map[string]string{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		env[canonical(name)] = value
	}
	var file map[string]string
	for _, s := range set.Settings {
		if s.format == "" {
			continue
		}
		err := set.resolve(s, env, nil)
		if err == nil && s.Value != "" {
			file, err = set.readFile(s)
		}
		if err != nil {
			return err
		}
	}
	for _, s := range set.Settings {
		if err := set.resolve(s, env, file); err != nil {
			return err
		}
	}
	if v, ok := set.target.(Validator); ok {
		return v.Validate()
	}
	return nil
}

// canonical is the form in which variables' names are compared.
func canonical(name string) string {
	if dotNet := strings.ReplaceAll(name, ":", "__"); strings.Contains(dotNet, "__") || os.PathSeparator == '\\' {
		return strings.ToUpper(dotNet)
	}
	return name
}

func (set *Set) resolve(s *Setting, env, file map[string]string) error {
	name := canonical(s.Env)
	if prefix, ok := strings.CutSuffix(name, "*"); ok {
		s.collect(prefix, env, file)
		return nil
	}
	_, decidesForItself := s.field.Addr().Interface().(encoding.TextUnmarshaler)
	given := func(values map[string]string) bool {
		value, ok := values[name]
		return ok && name != "" && (decidesForItself || strings.TrimSpace(value) != "")
	}
	var text string
	switch {
	case s.Flag != "" && set.flags.Changed(s.Flag):
		text, s.Source = set.flags.Lookup(s.Flag).Value.String(), FromFlag
	case given(env):
		text, s.Source = env[name], FromEnv
	case given(file):
		text, s.Source = file[name], FromFile
	default:
		text, s.Source = s.Default, FromDefault
	}
	text = strings.TrimSpace(text)
	if s.Value = text; s.Secret && text != "" {
		fault.Secret(text)
		s.Value = "(set)"
	}
	if text == "" && s.Required {
		return fault.New(fault.Config, "%s is not set.", s.Name()).WithHint("%s.", s.Desc)
	}
	if text == "" && s.Source == FromDefault {
		return nil
	}
	if err := s.assign(text); err != nil {
		return fault.New(fault.Config, "%s, from the %s: %s", s.Name(), s.Source, err.Message).WithHint("%s", err.Hint)
	}
	return nil
}

// collect fills a map from every variable with the prefix.
func (s *Setting) collect(prefix string, env, file map[string]string) {
	values := map[string]string{}
	s.Source = FromDefault
	for _, layer := range []struct {
		source Source
		values map[string]string
	}{{FromFile, file}, {FromEnv, env}} {
		for name, value := range layer.values {
			key, ok := strings.CutPrefix(name, prefix)
			if value = strings.TrimSpace(value); ok && value != "" {
				values[strings.ToLower(key)], s.Source = value, layer.source
				s.Value = fmt.Sprintf("(%d set)", len(values))
				if s.Secret {
					fault.Secret(value)
				}
			}
		}
	}
	s.field.Set(reflect.ValueOf(values))
}

func (s *Setting) assign(text string) *fault.Error {
	bad := fault.New(fault.Config, "%q is not valid.", fault.Clip(text))
	if s.Enum != nil && !slices.Contains(s.Enum, text) {
		return bad.WithHint("%s", fault.Suggest(text, s.Enum))
	}
	if u, ok := s.field.Addr().Interface().(encoding.TextUnmarshaler); ok {
		if err := u.UnmarshalText([]byte(text)); err != nil {
			return fault.From(err)
		}
		return nil
	}
	switch s.field.Kind() {
	case reflect.String:
		s.field.SetString(text)
	case reflect.Bool:
		if !s.exact {
			text = strings.ToLower(text)
		}
		if text != "true" && text != "false" {
			return bad.WithHint("Use true or false.")
		}
		s.field.SetBool(text == "true")
	case reflect.Int, reflect.Int64:
		n, err := strconv.ParseInt(text, 10, 64)
		low, noLow := strconv.ParseInt(s.Min, 10, 64)
		high, noHigh := strconv.ParseInt(s.Max, 10, 64)
		if err != nil || noLow == nil && n < low || noHigh == nil && n > high {
			return bad.WithHint("Use a whole number from %s to %s.", s.Min, s.Max)
		}
		s.field.SetInt(n)
	default:
		var list []string
		for item := range strings.SplitSeq(text, ",") {
			if item = strings.TrimSpace(item); item != "" {
				list = append(list, item)
			}
		}
		s.field.Set(reflect.ValueOf(list))
	}
	return nil
}
