package cli

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"
)

const (
	consentFlag     = "trust-reports"
	consentVariable = "SICKBAY_TRUST_REPORTS"
)

func addConsentFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(consentFlag, false,
		"consent to excuse a failure on reports alone, with no proof (default $"+consentVariable+")")
}

// readConsent learns whether the user agrees to excuse failures on reports alone. The flag overrides the variable, and a
// command that has no such flag ignores both.
func (a *app) readConsent(cmd *cobra.Command) error {
	flag := cmd.Flags().Lookup(consentFlag)
	if flag == nil {
		return nil
	}

	value := a.variable(consentVariable)
	if flag.Changed {
		value = flag.Value.String()
	}
	if value == "" {
		return nil
	}

	consents, err := strconv.ParseBool(value)
	if err != nil {
		return fmt.Errorf("%s is %.40q; set it to 1 to consent, or else to 0", consentVariable, value)
	}
	a.trustsReports = consents
	return nil
}
