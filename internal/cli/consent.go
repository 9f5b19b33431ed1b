package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
)

const (
	consentFlag     = "trust-reports"
	consentVariable = "SICKBAY_TRUST_REPORTS"
)

func addConsentFlag(cmd *cobra.Command) {
	cmd.Flags().Bool(consentFlag, false, "consent to excuse a failure on reports alone, with no proof (default $"+consentVariable+")")
}

// readConsent learns whether the user agrees to excuse failures on reports alone. The flag overrides the variable.
func (a *app) readConsent(cmd *cobra.Command) (err error) {
	flag := cmd.Flags().Lookup(consentFlag)
	value := strings.TrimSpace(a.Env.Get(consentVariable))
	switch {
	case flag == nil:
		return nil
	case flag.Changed:
		value = flag.Value.String()
	case value == "":
		return nil
	}
	a.trustsReports, err = strconv.ParseBool(value)
	if err != nil {
		return fmt.Errorf("%s is %.40q; set it to 1 to consent, or else to 0", consentVariable, value)
	}
	return nil
}
