// Pin makes every module require the committed state of shared, which is what
// "go install MODULE@VERSION" builds with. Run it after the last change to
// shared, and commit the result. With -check it only reports a stale pin.
package main

import (
	"flag"
	"fmt"

	"example.invalid/agile-mcp.git/scripts/internal/repo"
)

func main() {
	check := flag.Bool("check", false, "fail if the pin is stale, and change nothing")
	flag.Parse()
	repo.Main(func(r repo.Repo) error {
		if err := r.CheckCommitted("shared"); err != nil {
			return err
		}
		switch stale := r.CheckPin(); {
		case stale == nil:
			fmt.Println("The pin is fresh.")
			return nil
		case *check:
			return fmt.Errorf("%w: run 'go run ./scripts/pin' and commit", stale)
		}
		version, err := r.HeadVersion()
		if err != nil {
			return err
		}
		fmt.Println("Pinning shared", version)
		return r.SetPin(version)
	})
}
