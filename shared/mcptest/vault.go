package mcptest

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"example.invalid/agile-mcp.git/shared/vault"
)

// Vault is the synthetic vault of a server whose [Setup] has this Home.
type Vault string

func (v Vault) path(target string) string {
	return filepath.Join(string(v), ".vault-"+hex.EncodeToString([]byte(target)))
}

// Get implements [vault.Store].
func (v Vault) Get(target string) (c vault.Credential, err error) {
	data, err := os.ReadFile(v.path(target))
	if err != nil {
		return c, translate(err)
	}
	err = json.Unmarshal(data, &c)
	return c, err
}

// Set implements [vault.Store].
func (v Vault) Set(target string, c vault.Credential) error {
	data, err := json.Marshal(c)
	if err != nil {
		return err
	}
	return os.WriteFile(v.path(target), data, 0o600)
}

// Delete implements [vault.Store].
func (v Vault) Delete(target string) error { return translate(os.Remove(v.path(target))) }

func translate(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return vault.ErrNotFound
	}
	return err
}
