package cli

import (
	"context"
	"fmt"
	"strings"

	"sickbay/internal/core/model"
	"sickbay/internal/server"
	"sickbay/internal/server/store"
)

// secretKey returns the key of channels' secrets, or "" if the user has given none.
func (a *app) secretKey() string { return strings.TrimSpace(a.Env.Get("SICKBAY_SECRET_KEY")) }

// exposureWarnings say where the database may hold secrets in the clear.
func exposureWarnings(state store.SecretsState) (warnings []string) {
	if state.InTheClear > 0 {
		const exposed = `the database holds the secrets of %d of its channels in the clear, ` +
			`and "sickbay history backup" leaves them out; %s`
		warnings = append(warnings, fmt.Sprintf(exposed, state.InTheClear, model.HowToEncrypt))
	}
	if state.Fault != nil {
		warnings = append(warnings, state.Fault.Error())
	}
	return warnings
}

// warnOfSecrets logs, as a server starts, all that is amiss with the key and the channels' secrets.
func (a *app) warnOfSecrets(ctx context.Context, s server.Server) error {
	state, err := s.Store.Secrets(ctx)
	if err != nil {
		return err
	}
	for _, warning := range exposureWarnings(state) {
		s.Log.WarnContext(ctx, warning)
	}
	if state.Locked > 0 {
		const locked = "some channels need their secrets again, since the key that they were stored under is not there; " +
			"put back that SICKBAY_SECRET_KEY or the database's .key file, or set the channels again"
		s.Log.WarnContext(ctx, locked, "channels", state.Locked)
	}
	const shortestSafeKey = 20
	if key := a.secretKey(); key != "" && len(key) < shortestSafeKey {
		s.Log.WarnContext(ctx, `SICKBAY_SECRET_KEY is short enough to guess; "openssl rand -hex 32" makes a good one`)
	}
	return nil
}
