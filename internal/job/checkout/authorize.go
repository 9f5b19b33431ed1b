package checkout

import (
	"encoding/base64"
	"strconv"
	"strings"

	"sickbay/internal/job/process"
)

// gitHubAuthorization returns the variables that make one git command send sickbay's token to the job's GitHub and to no
// other host, or nil if there is no token. The checkout then need not leave the token on disk, where tests can read it.
func gitHubAuthorization(env process.Env) []string {
	token := env.GitHubToken()
	server := strings.TrimRight(env.Get("GITHUB_SERVER_URL"), "/")
	if token == "" || server == "" {
		return nil
	}

	// The user may have given git some settings in this way already. This one is numbered after them.
	given, err := strconv.Atoi(env.Get("GIT_CONFIG_COUNT"))
	if err != nil {
		given = 0
	}
	number := strconv.Itoa(given)
	credentials := base64.StdEncoding.EncodeToString([]byte("x-access-token:" + token))
	return []string{
		"GIT_CONFIG_COUNT=" + strconv.Itoa(given+1),
		"GIT_CONFIG_KEY_" + number + "=http." + server + "/.extraheader",
		"GIT_CONFIG_VALUE_" + number + "=Authorization: Basic " + credentials,
	}
}
