package cloud

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"testing"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/datadir"
)

func TestRegion(t *testing.T) {
	for _, tc := range []struct{ profile, locale, zone, want string }{
		{"global", "zh_CN.UTF-8", "UTC", "net"},
		{"china", "en_US.UTF-8", "UTC", "cn"},
		{"auto", "zh_CN.UTF-8", "UTC", "cn"},
		{"auto", "en_US.UTF-8", "Asia/Shanghai", "cn"},
		{"auto", "zh_TW.UTF-8", "Asia/Taipei", "net"},
	} {
		if tc.profile == "auto" && runtime.GOOS != "linux" {
			continue // there the system's own settings decide
		}
		t.Setenv("LC_ALL", tc.locale)
		t.Setenv("TZ", tc.zone)
		dir := datadir.Dir{Path: t.TempDir()}
		config := fmt.Appendf(nil, `{"backend":{"profile":%q},"language":"auto","template":{"allowHooksDefault":false}}`, tc.profile)
		if err := os.WriteFile(filepath.Join(dir.Path, "config.json"), config, 0o600); err != nil {
			t.Fatal(err)
		}
		if got := New(dir, Hosts{}, "").Hosts(); got != (Hosts{"https://api-app.agilebuilder." + tc.want, "https://api-auth.agilebuilder." + tc.want}) {
			t.Errorf("%+v: got %+v", tc, got)
		}
	}
}
