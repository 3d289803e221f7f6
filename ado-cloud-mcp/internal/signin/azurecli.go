package signin

import (
	"context"
	"encoding/json"
	"errors"
	"os/exec"
	"time"

	"example.invalid/agile-mcp.git/shared/fault"
)

func (b *Broker) azureCLI(ctx context.Context, tenant string) (lease, error) {
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	// On Windows az is a batch file, which is safe as a tenant has no metacharacter.
	az := exec.CommandContext(ctx, b.platform.AzureCLI, "account", "get-access-token", "--resource", resource, "--tenant", tenant, "--output", "json")
	az.WaitDelay = time.Second // its telemetry process outlives it
	out, err := az.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		if ctx.Err() != nil {
			return lease{}, fault.New(fault.Timeout, "The Azure CLI did not answer in time.").WithHint("Check that 'az account get-access-token' works in a terminal.")
		}
		code := entraCode(string(exit.Stderr))
		if code != "" {
			code = " (" + code + ")"
		}
		return lease{}, fault.New(fault.AuthFailed, "The Azure CLI has no token for the tenant%s.", code).
			WithHint("Run 'az login --allow-no-subscriptions --tenant %s'.", tenant)
	} else if err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		return lease{}, fault.New(fault.Config, "The Azure CLI cannot be started.").WithHint("Install it, and check that az is on the PATH that the client gives the server.")
	}
	var answer struct {
		Token   string `json:"accessToken"`
		Expires int64  `json:"expires_on"`
		// Before version 2.54 there is only this, in local time.
		ExpiresLocal string `json:"expiresOn"`
	}
	if json.Unmarshal(out, &answer) != nil || answer.Token == "" {
		return lease{}, fault.New(fault.BadResponse, "The Azure CLI's answer holds no token.").WithHint("Check that 'az account get-access-token' works in a terminal.")
	}
	expires := time.Unix(answer.Expires, 0)
	if answer.Expires == 0 {
		expires, _ = time.ParseInLocation(time.DateTime, answer.ExpiresLocal, time.Local) // if unreadable, it is used once
	}
	return tokenLease(answer.Token, expires), nil
}
