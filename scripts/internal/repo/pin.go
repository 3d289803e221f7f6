package repo

import (
	"errors"
	"fmt"
	"os"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// A pin is the version of shared that a module requires. The workspace replaces
// it with the folder, but "go install MODULE@VERSION" fetches it.
var pin = regexp.MustCompile(`(/shared )(v\S+)`)

func (r Repo) pinFiles() []string {
	files := []string{r.Path("go.work")}
	for _, module := range r.Modules() {
		files = append(files, r.Path(module, "go.mod"))
	}
	return files
}

// SetPin makes every module require this version of shared.
func (r Repo) SetPin(version string) error {
	for _, file := range r.pinFiles() {
		data, err := os.ReadFile(file)
		if err == nil {
			err = os.WriteFile(file, pin.ReplaceAll(data, []byte("${1}"+version)), 0o644)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// HeadVersion is the pseudo-version of the last commit.
func (r Repo) HeadVersion() (string, error) {
	out, err := r.Run("git", "log", "-1", "--format=%H %ct")
	if err != nil {
		return "", err
	}
	commit, text, _ := strings.Cut(out, " ")
	seconds, err := strconv.ParseInt(text, 10, 64)
	return fmt.Sprintf("v0.0.0-%s-%.12s", time.Unix(seconds, 0).UTC().Format("20060102150405"), commit), err
}

// CheckPin fails unless all modules pin one commit of this branch, whose shared
// is the same as now. A stale pin would silently install old code.
func (r Repo) CheckPin() error {
	var version string
	for _, file := range r.pinFiles() {
		data, err := os.ReadFile(file)
		if err != nil {
			return err
		}
		m := pin.FindSubmatch(data)
		if m == nil || version != "" && string(m[2]) != version {
			return fmt.Errorf("%s does not pin the same shared as go.work", file)
		}
		version = string(m[2])
	}
	commit := "shared/" + version
	if strings.HasPrefix(version, "v0.0.0-") {
		commit = version[strings.LastIndex(version, "-")+1:]
	}
	_, missing := r.Run("git", "merge-base", "--is-ancestor", commit, "HEAD")
	_, differs := r.Run("git", "diff", "--quiet", commit, "HEAD", "--", "shared")
	if missing != nil || differs != nil {
		return fmt.Errorf("the pin %s is stale", version)
	}
	return nil
}

// CheckCommitted fails if anything below path is not committed.
func (r Repo) CheckCommitted(path string) error {
	changes, err := r.Run("git", "status", "--porcelain", "--", path)
	if changes != "" {
		return errors.New("commit these changes first:\n" + changes)
	}
	return err
}
