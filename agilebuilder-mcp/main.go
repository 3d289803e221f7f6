// Command agilebuilder-mcp gives coding agents a team's AgileBuilder documents
// and project templates, from this computer or from a cloud workspace.
package main

import (
	"context"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/cli"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/cloud"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/datadir"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/ejs"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/scaffold"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/tools"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/workspace"
	"example.invalid/agile-mcp.git/shared/app"
	"example.invalid/agile-mcp.git/shared/config"
	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/httpx"
	"example.invalid/agile-mcp.git/shared/tool"
)

type settings struct {
	DataDir string `flag:"data-dir" env:"AGILEBUILDER_CORE1_DATA_DIR" is:"path" desc:"Data directory shared with ag, if not ~/.agilebuilder/v2"`
	APIURL  string `flag:"api-url" desc:"Base URL of the cloud API, in place of the region's"`
	AuthURL string `flag:"auth-url" desc:"Base URL of the sign-in service, in place of the region's"`
	CAFile  string `flag:"ca-file" env:"NODE_EXTRA_CA_CERTS" is:"path" desc:"PEM file of further CA certificates for the cloud API"`

	Escape  string `flag:"escape" default:"auto" enum:"auto,html" desc:"Whether templates escape values by file type, or for HTML everywhere as ag does"`
	NoHooks bool   `flag:"no-hooks" desc:"Never run a template's hook, even with allowHooks"`

	GitTimeout    int `flag:"git-timeout" default:"120" min:"1" max:"3600" desc:"Seconds that one git command may take"`
	RenderTimeout int `flag:"render-timeout" default:"20" min:"1" max:"3600" desc:"Seconds that a template's JavaScript may run in all"`
	HookTimeout   int `flag:"hook-timeout" default:"300" min:"1" max:"3600" desc:"Seconds that a hook may run"`
	MaxFiles      int `flag:"max-files" default:"20000" min:"2" max:"1000000" desc:"Most files in a template"`
	MaxSize       int `flag:"max-size" default:"1024" min:"1" max:"1000000" desc:"Most MiB in a template"`
}

func (s *settings) Validate() error {
	for flag, value := range map[string]*string{"--api-url": &s.APIURL, "--auth-url": &s.AuthURL} {
		if *value == "" {
			continue
		}
		u, err := httpx.ParseBase(*value)
		if err != nil {
			return fault.New(fault.Config, "%s: %v", flag, err).WithHint("Write it as https://host.")
		}
		if u.Scheme != "https" && !httpx.IsLoopback(u.Hostname()) {
			return fault.New(fault.Config, "%s would send your sign-in unencrypted.", flag).WithHint("Use https.")
		}
		*value = u.String()
	}
	return nil
}

func workspaces(env app.Env[settings]) (workspace.Workspaces, error) {
	s := env.Settings
	dir, err := datadir.Find(s.DataDir)
	dir.ReadOnly = env.ReadOnly
	return workspace.Workspaces{Dir: dir, Cloud: cloud.New(dir, cloud.Hosts{API: s.APIURL, Auth: s.AuthURL}, s.CAFile)}, err
}

func server(env app.Env[settings]) (*tool.Server, error) {
	w, err := workspaces(env)
	if err != nil {
		return nil, err
	}
	s := env.Settings
	return tools.Server(w, scaffold.New(scaffold.Options{
		Limits:        git.Limits{Timeout: seconds(s.GitTimeout), Files: s.MaxFiles, Bytes: int64(s.MaxSize) << 20},
		RenderTimeout: seconds(s.RenderTimeout), HookTimeout: seconds(s.HookTimeout),
		AlwaysHTML: s.Escape == "html", NoHooks: s.NoHooks, ReadOnly: env.ReadOnly,
	})), nil
}

func seconds(n int) time.Duration { return time.Duration(n) * time.Second }

func doctor(ctx context.Context, env app.Env[settings], r *app.Report) {
	w, _ := workspaces(env) // building the server has already shown that this works
	cli.Doctor(ctx, w, r)
}

func commands(load app.Loader[settings]) []*cobra.Command {
	return cli.Commands(func() (workspace.Workspaces, error) {
		env, err := load()
		if err != nil {
			return workspace.Workspaces{}, err
		}
		return workspaces(env)
	})
}

func main() {
	ejs.WorkIfAsked()
	app.App[settings]{
		Name: "agilebuilder-mcp", Summary: "Team documents and project templates from AgileBuilder, local and cloud.",
		Server: server, Doctor: doctor, Commands: commands,
		Inherits: slices.Concat(config.ProxyVariables, git.Variables, cloud.RegionVariables),
	}.Main()
}
