//go:build !windows

package scaffold

import "path/filepath"

func resolve(p string) (string, error) { return filepath.EvalSymlinks(p) }

func systemFolders() []string {
	return []string{
		"/bin", "/boot", "/dev", "/etc", "/lib", "/lib32", "/lib64", "/proc", "/run", "/sbin", "/sys", "/usr", "/var",
		"/Applications", "/Library", "/System", "/opt/homebrew",
	}
}

// workFolders are the parts of system folders in which people keep projects.
func workFolders() []string {
	return []string{"/dev/shm", "/run/media", "/usr/src", "/var/folders", "/var/tmp", "/var/www"}
}
