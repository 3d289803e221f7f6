package scaffold

import (
	"runtime"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const (
	gitDir       = ".git"
	maxNameBytes = 255
	maxPathBytes = 4096
)

// naming is a system's rules for file names.
type naming struct{ windows, caseBlind bool }

var host = naming{windows: runtime.GOOS == "windows", caseBlind: runtime.GOOS == "windows" || runtime.GOOS == "darwin"}

// splitPath splits at both kinds of slash, so that a path means the same on every system.
func splitPath(p string) []string {
	return strings.FieldsFunc(p, func(r rune) bool { return r == '/' || r == '\\' })
}

// fold returns the form in which two paths are equal if they name one file.
func (n naming) fold(p string) string {
	switch {
	case n.windows:
		return strings.ToUpper(p)
	case n.caseBlind: // and blind to how an accent is encoded
		return strings.ToUpper(norm.NFC.String(p))
	}
	return p
}

// clean returns a rendered path without its empty folder names, or else a
// clause that says what is wrong with it.
func (n naming) clean(rendered string) (clean, problem string) {
	if last := rendered[strings.LastIndexAny(rendered, `/\`)+1:]; last == "" || last == "." {
		return "", "has no file name"
	}
	if len(rendered) > maxPathBytes {
		return "", "is too long"
	}
	parts := slices.DeleteFunc(splitPath(rendered), func(part string) bool { return part == "." })
	for _, part := range parts {
		if problem := n.checkName(part); problem != "" {
			return "", problem
		}
	}
	return strings.Join(parts, "/"), ""
}

func (n naming) checkName(name string) (problem string) {
	switch {
	case name == "..":
		return "leaves its folder"
	case isGitDir(name):
		return "has a .git part, where git would run it as code"
	case strings.ContainsFunc(name, unicode.IsControl):
		return "holds a control character"
	case !n.windows && len(name) > maxNameBytes, utf8.RuneCountInString(name) > maxNameBytes:
		return "has a name that is too long"
	case !n.windows:
		return ""
	case strings.ContainsAny(name, `<>:"|?*`):
		return `holds one of <>:"|?*, which Windows forbids`
	case strings.HasSuffix(name, "."), strings.HasSuffix(name, " "):
		return "has a name that ends in a dot or a space, which Windows drops"
	case isDevice(name):
		return "has a name that Windows reserves for a device"
	}
	return ""
}

// isGitDir knows every spelling that some file system takes for .git: any case,
// trailing dots, a stream, the short name, and characters that macOS ignores.
func isGitDir(name string) bool {
	name = strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Cf, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, name)
	name, _, _ = strings.Cut(name, ":")
	name = strings.TrimRight(name, ". ")
	return name == ".GIT" || name == "GIT~1"
}

func isDevice(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	switch stem = strings.TrimRight(stem, " "); stem {
	case "CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$":
		return true
	}
	port := []rune(stem)
	return len(port) == 4 && (stem[:3] == "COM" || stem[:3] == "LPT") && strings.ContainsRune("123456789¹²³", port[3])
}
