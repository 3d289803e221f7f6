package main

import (
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"example.invalid/agile-mcp.git/shared/fault"
	"example.invalid/agile-mcp.git/shared/mcptest"
)

var service = files{
	configFile: renderAll + `  inquirerQuestions:
    - {name: name, message: Name, required: true}
    - {name: owner, message: Owner, default: "R&D <a@b.c> \"x\""}
    - {name: port, message: Port, type: number, default: 8080}
    - {name: db, message: Database, type: list, choices: [none, {name: PostgreSQL, value: pg}], default: none}
    - {name: tls, message: TLS, type: confirm, default: true}
    - {name: secret, message: Secret, type: password, default: ""}
    - {name: module, message: Module, default: "<%= snakeCase(name) %>"}
`,
	"cmd/{{name}}/main.go": "// <%= owner %>\r\nconst port = <%= port + 1 %><% if (tls) { %> // TLS<% } %>\r\n",
	"package.json":         `{"author": "<%= owner %>", "name": "<%= module %>"}`,
	"pom.xml":              "<a><%= owner %></a>",
	".env":                 "KEY=<%= secret %>",
}

func sameFiles(t testing.TB, dir string, want files) {
	t.Helper()
	if diff := cmp.Diff(want, tree(t, dir)); diff != "" {
		t.Errorf("%s is not as wanted:\n%s", dir, diff)
	}
}

// project is a server, and a target in a folder of its own.
type project struct {
	*mcptest.Client
	t              *testing.T
	parent, target string
}

func newProject(t *testing.T, flags ...string) project {
	parent := t.TempDir()
	return project{newUser(t, flags...).start(), t, parent, filepath.Join(parent, "app")}
}

func (p project) from(template files, more args) args {
	a := args{"gitUrl": repository(p.t, template), "targetPath": p.target}
	maps.Copy(a, more)
	return a
}

func unixOnly(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a POSIX shell, links and modes")
	}
}

func TestCreate(t *testing.T) {
	p := newProject(t)
	a := p.from(service, args{"variables": args{"name": "my-shop", "port": "80", "tls": "false", "secret": "hunter22 <%= 1 %>"}, "dryRun": true})
	p.OK(create, a).Has(`"dryRun":true`, "cmd/my-shop/main.go")
	sameFiles(t, p.parent, files{})

	delete(a, "dryRun")
	r := p.OK(create, a).Has(`"secret":"[redacted]"`, `"warnings":[]`).Lacks("hunter22")
	if made := mcptest.Decode[struct{ TargetDir, TemplateCommit string }](r); made.TargetDir != p.target || len(made.TemplateCommit) != 40 {
		t.Errorf("got %+v", made)
	}
	sameFiles(t, p.target, files{
		"cmd/my-shop/main.go": "// R&D <a@b.c> \"x\"\r\nconst port = 81\r\n",
		"package.json":        `{"author": "R&D <a@b.c> \"x\"", "name": "my_shop"}`,
		"pom.xml":             "<a>R&amp;D &lt;a@b.c&gt; &#34;x&#34;</a>",
		".env":                "KEY=hunter22 <%= 1 %>",
	})
	p.Fails(fault.Conflict, create, a).Has("TARGET_NOT_EMPTY")
}

func TestOneErrorListsEveryWrongVariable(t *testing.T) {
	p := newProject(t)
	p.Fails(fault.InvalidArgument, create, p.from(service, args{"variables": args{"port": "high", "db": "oracle"}})).
		Has("Missing variables: name (Name)", "port must be a number", `db must be one of \"none\", \"pg\"`, "TEMPLATE_VARS_MISSING")
	p.Fails(fault.InvalidArgument, create, p.from(files{configFile: renderAll, "a": "<%= one %>\n<%= two %>", "b": "<%= three %>"}, nil)).
		Has("one (used in a, line 1), two (used in a, line 2), three (used in b, line 1)")
	p.OK(create, p.from(files{configFile: renderAll, "a.json": "{<%- v %>}", "b.yaml": "a: <%= v %>"}, args{"variables": args{"v": "x: ["}})).
		Has("a.json is not valid JSON", "b.yaml is not valid YAML")
}

func TestConfigurationsAsPeopleTypeThem(t *testing.T) {
	p := newProject(t)
	p.OK(create, p.from(files{"a": "<%= port + 1 %> <%= !tls %>", configFile: "\uFEFF" + renderAll + `  inquirerQuestions:
    - {name: port, message: Port, type: number, default: "8080"}
    - {name: tls, message: TLS, type: confirm, default: "false"}`}, nil))
	sameFiles(t, p.target, files{"a": "8081 true"})
	for text, want := range map[string]string{"": "it is empty", "variables: {enabled: yes}": "true or false", "Variables: {}": "write variables"} {
		p.OK(create, p.from(files{configFile: text, "a": ""}, args{"dryRun": true})).Has(want)
	}
}

func TestEndlessCodeIsEnded(t *testing.T) {
	p := newProject(t, "--render-timeout", "1")
	p.Fails(fault.Timeout, create, p.from(files{configFile: renderAll, "a": "<% for (;;) {} %>"}, nil)).Has("Cannot render a")
	sameFiles(t, p.parent, files{})
}

func TestAFailureLeavesTheTargetAsItWas(t *testing.T) {
	p := newProject(t, "--render-timeout", "300", "--max-files", "6", "--max-size", "6")
	before := files{"app/a": "mine", "app/dir/kept": "mine too"}
	put(t, p.parent, before)
	for want, bad := range map[string]files{
		"z, line 2: SyntaxError":            {"z": "\n<% if ( %>"},
		"z, line 1: the tag <% is not":      {"z": "<% open"},
		"z, line 3: TypeError":              {"z": "\n\n<%= null.x %>"},
		"require (used in z":                {"z": "<%= require('fs') %>"},
		"process (used in z":                {"z": "<%= this.constructor.constructor('return process')() %>"},
		"include() is not":                  {"z": "<%- include('a') %>"},
		"MiB of memory":                     {"z": "<% for (let a = [];;) a.push('x'.repeat(1e7)) %>"},
		"prints more than":                  {"z": "<% for (;;) { %><%= 'x'.repeat(1e6) %><% } %>"},
		"without end":                       {"z": "<% (function f() { f() })() %>"},
		"leaves its folder":                 {"{{up}}/z": ""},
		"has a .git part":                   {"{{git}}/hooks/pre-commit": ""},
		"would collide":                     {"{{none}}a": ""},
		"a folder, where the template has":  {"dir": ""},
		"a file or link, where the templat": {"dir/kept/z": ""},
		"limit of 6 files":                  {"1": "", "2": "", "3": "", "4": "", "5": ""},
		"or 6 MiB":                          {"z": strings.Repeat("\x00", 7<<20)},
		"TEMPLATE_CONFIG_INVALID":           {configFile: "variables: ["},
		"TEMPLATE_SUBDIR_UNSAFE":            {configFile: "source: {subdir: ../x}"},
	} {
		template := files{configFile: renderAll, "a": "theirs"}
		maps.Copy(template, bad)
		r := p.Call(create, p.from(template, args{"overwrite": true, "variables": args{"up": "../..", "git": "x/.GiT"}})).Has(want)
		if sameFiles(t, p.parent, before); r.Err == nil {
			t.Fatalf("%v was accepted", bad)
		}
	}
}

func TestAValueIsNeverCode(t *testing.T) {
	unixOnly(t)
	p := newProject(t)
	p.OK(create, p.from(files{configFile: renderAll, "{{v}}": "<%= v %>"}, args{"variables": args{"v": "<%= 6*7 %>"}}))
	sameFiles(t, p.target, files{"<%= 6*7 %>": "<%= 6*7 %>"})
}

func TestModesLinksAndBytesAreKept(t *testing.T) {
	unixOnly(t)
	p := newProject(t)
	kept := files{"run.sh": executable + "echo\n", "docs/run": link + "../run.sh", "logo.png": "\x00<% \xff", "big.txt": strings.Repeat("x", 5<<20)}
	template := files{configFile: renderAll, "latin.txt": "caf\xe9 <%= 1 %>", "out": link + "../../x", "abs": link + "/x", "hooks": link + ".git/hooks"}
	maps.Copy(template, kept)
	p.OK(create, p.from(template, nil)).Has("The link out is not copied", "latin.txt is not UTF-8")
	kept["latin.txt"] = "caf\xe9 1"
	sameFiles(t, p.target, kept)

	outside := t.TempDir()
	mcptest.Must(t, os.Symlink(outside, filepath.Join(p.target, "away")))
	p.Fails(fault.Conflict, create, p.from(files{"away/x": ""}, args{"overwrite": true}))
	sameFiles(t, outside, files{})
}

func TestOverwriteAndKeepGit(t *testing.T) {
	p := newProject(t)
	put(t, p.target, files{"a": "old", "mine": "mine", ".git/HEAD": "mine"})
	a := p.from(files{"a": "new", "b": "new"}, args{"keepGit": true, "dryRun": true})
	p.OK(create, a).Has(`"filesOverwritten":["a"]`, "needs overwrite")
	a["dryRun"], a["overwrite"] = false, true
	p.OK(create, a).Has("has a .git of its own")
	sameFiles(t, p.target, files{"a": "new", "b": "new", "mine": "mine", ".git/HEAD": "mine"})

	a["targetPath"] = filepath.Join(p.parent, "second")
	if p.OK(create, a); tree(t, p.parent)["second/.git/HEAD"] != "ref: refs/heads/main\n" {
		t.Error("the .git was not kept")
	}
}

func TestProtectedTargets(t *testing.T) {
	u := newUser(t)
	c := u.start()
	system := map[bool]string{true: os.Getenv("SystemRoot"), false: "/etc"}[runtime.GOOS == "windows"]
	targets := []string{filepath.VolumeName(u.Home) + string(filepath.Separator), filepath.Join(system, "app"), u.Home, filepath.Dir(u.Home)}
	for _, inHome := range []string{".ssh", ".config/app", "AppData/Roaming/app", "work/.git/hooks"} {
		targets = append(targets, filepath.Join(u.Home, inHome))
	}
	if alias := filepath.Join(t.TempDir(), "alias"); runtime.GOOS != "windows" {
		mcptest.Must(t, os.Symlink(u.Home, alias))
		targets = append(targets, filepath.Join(alias, ".ssh"))
	}
	for _, target := range targets { // a dry run from nowhere, so that nothing could be written
		c.Fails(fault.NotAllowed, create, args{"gitUrl": filepath.Join(u.Home, "absent"), "targetPath": target, "dryRun": true}).Has("UNSAFE_TARGET_DIR")
	}
}

func TestSourcesStayData(t *testing.T) {
	p := newProject(t)
	for _, source := range []args{
		{"gitUrl": "--upload-pack=false"}, {"gitUrl": "ext::false"}, {"gitUrl": "helper://x"}, {"gitUrl": "ssh://-oProxyCommand=false/x"},
		{"gitUrl": p.parent, "branch": "--upload-pack=false"}, {"gitUrl": p.parent, "subdir": "../.."}, {},
	} {
		source["targetPath"] = p.target
		p.Fails(fault.InvalidArgument, create, source)
	}
	p.Fails(fault.NotFound, create, p.from(service, args{"branch": "gone"})).Has("branch or tag")
	p.Fails(fault.NotFound, create, p.from(service, args{"subdir": "gone"}))

	host := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasPrefix(r.URL.Path, "/slow") {
			<-r.Context().Done()
		}
		w.Header().Set("WWW-Authenticate", `Basic realm="git"`)
		w.WriteHeader(http.StatusUnauthorized)
	}))
	t.Cleanup(host.Close)
	for _, userinfo := range []string{"", "dev:hunter22@"} {
		p.Fails(fault.AuthFailed, create, args{"gitUrl": "http://" + userinfo + host.Listener.Addr().String() + "/x.git", "targetPath": p.target}).Lacks("hunter22")
	}
	newProject(t, "--git-timeout", "1").Fails(fault.Timeout, create, args{"gitUrl": host.URL + "/slow.git", "targetPath": p.target})
}

func hook(script, errorHandling string) files {
	return files{"a": "new", configFile: "hooks:\n  after_write:\n    errorHandling: " + errorHandling + "\n    env: {WHO: hook}\n    script: |\n      " + script}
}

func TestHooks(t *testing.T) {
	unixOnly(t)
	p := newProject(t)
	a := p.from(hook(`yes | head -c 100000; echo $WHO ran | tee ran`, "stop"), args{"overwrite": true})
	p.OK(create, a).Has(`"hooksSkipped":["after_write"]`, "tee ran")
	a["allowHooks"], a["dryRun"] = true, true
	p.OK(create, a).Has("tee ran")
	a["dryRun"] = false
	newProject(t, "--no-hooks").Fails(fault.NotAllowed, create, a)
	sameFiles(t, p.target, files{"a": "new"})
	if r := p.OK(create, a).Has(`"hooksExecuted":["after_write"]`, "earlier output is cut", "hook ran"); len(r.Text) > 10_000 {
		t.Errorf("the output is not bounded: %d bytes", len(r.Text))
	}
	sameFiles(t, p.target, files{"a": "new", "ran": "hook ran\n"})

	allowed := args{"allowHooks": true, "overwrite": true}
	put(t, p.target, files{"a": "old"})
	p.Fails(fault.Unavailable, create, p.from(hook("echo oops; false", "stop"), allowed)).Has("HOOK_FAILED", "oops")
	sameFiles(t, p.target, files{"a": "old", "ran": "hook ran\n"})
	p.OK(create, p.from(hook("false", "warn"), allowed)).Has("the files are kept")

	p = newProject(t, "--hook-timeout", "1")
	p.Fails(fault.Timeout, create, p.from(hook("touch made; sleep 600", "stop"), allowed))
	sameFiles(t, p.parent, files{})
}

func TestAHookLeavesNoProcess(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs /proc and setsid")
	}
	p := newProject(t)
	p.OK(create, p.from(hook("sleep 600 & echo $! > child; setsid sleep 600 & echo $! > daemon", "stop"), args{"allowHooks": true}))
	for _, name := range []string{"child", "daemon"} {
		// One that has ended, even if nobody has collected it yet, has no command line.
		if command, _ := os.ReadFile("/proc/" + strings.TrimSpace(tree(t, p.target)[name]) + "/cmdline"); len(command) > 0 {
			t.Errorf("the %s still runs", name)
		}
	}
}

func TestProgress(t *testing.T) {
	p := newProject(t)
	p.Request("tools/call", args{"name": create, "arguments": p.from(files{"a": ""}, nil), "_meta": args{"progressToken": 1}})
	if notes := p.Unsolicited(); len(notes) < 2 || !strings.Contains(string(notes[0].Line), "Cloning") {
		t.Errorf("got %d notifications", len(notes))
	}
}
