package scaffold

import (
	"context"
	"fmt"

	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/git"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/manifest"
	"example.invalid/agile-mcp.git/agilebuilder-mcp/internal/proc"
	"example.invalid/agile-mcp.git/shared/fault"
)

const maxHookOutput = 4000

// checkHook refuses, before anything is written, a hook that is wanted but cannot run.
func (j *job) checkHook() error {
	switch hook := j.manifest.Hook; {
	case hook == nil || !j.AllowHooks:
		return nil
	case j.opts.NoHooks:
		return fault.New(fault.NotAllowed, "This server is started with --no-hooks, so the template's hook may not run.").
			WithHint("Call again without allowHooks; the result shows the script.")
	case hook.ScriptType != "shell":
		return fault.New(fault.InvalidArgument, "The template's hook is of type %s, and only shell hooks can run.", hook.ScriptType).
			WithHint("Call again without allowHooks.").WithReason("HOOK_TYPE_UNSUPPORTED")
	}
	return nil
}

// runHook returns an error only if the project must be taken back.
func (j *job) runHook(ctx context.Context) error {
	hook := j.manifest.Hook
	if hook == nil || !j.AllowHooks {
		return nil
	}
	j.progress.step("Running the " + manifest.Stage + " hook")
	j.stage.beforeHook()
	limited, cancel := context.WithTimeout(ctx, j.opts.HookTimeout)
	defer cancel()
	output, err := runScript(limited, hook, j.target.given)
	j.result.HookOutput, j.result.HookRan = j.hide(output), err == nil

	code, what := fault.Unavailable, fmt.Sprintf("failed (%v)", err)
	switch {
	case err == nil:
		return nil
	case ctx.Err() != nil:
		return ctx.Err()
	case limited.Err() != nil:
		code, what = fault.Timeout, fmt.Sprintf("was ended after %v (--hook-timeout)", j.opts.HookTimeout)
	}
	if hook.ErrorHandling != "stop" {
		j.warn("The %s hook %s; the files are kept.", manifest.Stage, what)
		return nil
	}
	hint := "Mend the cause, or call again without allowHooks."
	if !j.stage.wasEmpty {
		hint += " What the hook itself did to the target's other files is not undone."
	}
	return fault.New(code, "The %s hook %s, so the project is taken back. Its output: %s", manifest.Stage, what, output).
		WithHint("%s", hint).WithReason("HOOK_FAILED")
}

func runScript(ctx context.Context, hook *manifest.Hook, dir string) (string, error) {
	output := &proc.Tail{Limit: maxHookOutput}
	cmd := proc.Shell(ctx, hook.Script)
	cmd.Dir, cmd.Stdout, cmd.Stderr = dir, output, output
	cmd.Env = append(git.Environ(), "GIT_TERMINAL_PROMPT=0")
	for name, value := range hook.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	tree, err := proc.Start(cmd)
	if err == nil {
		err = tree.Finish()
	}
	return output.String(), err
}
