package api

// Operations on suites, tokens and the audit log.
var (
	ListSuites  = op[Paging, Page[Suite]]("list-suites", "GET /suites", "List the suites that the token can read")
	GetSuite    = op[InSuite, Suite]("get-suite", "GET /suites/{suite}", "Get a suite's settings")
	UpdateSuite = op[UpdateSuiteIn, Suite]("update-suite", "PATCH /suites/{suite}", "Change a suite's settings")
	ListAudit   = op[ListAuditIn, Page[Event]]("list-audit", "GET /audit", "List changes, newest first")
	CreateToken = op[CreateTokenIn, CreatedToken]("create-token", "POST /tokens", "Make a token, which is shown this once")
	ListTokens  = op[Paging, Page[Token]]("list-tokens", "GET /tokens", "List tokens")
	RevokeToken = op[RevokeIn, Token]("revoke-token", "POST /tokens/{id}/revocation", "End a token for good")
)

// UpdateSuiteIn is the input of UpdateSuite.
type UpdateSuiteIn struct {
	InSuite
	Body SuiteEdit
}

// A SuiteEdit changes the settings that it has.
type SuiteEdit struct {
	Settings
	Confirm bool `json:"confirm,omitzero" doc:"Needed to turn a state off, which ends its rules for good"`
	Why
}

// ListAuditIn is the input of ListAudit.
type ListAuditIn struct {
	Suite string `query:"suite" doc:"Without it, the log of all suites and of tokens"`
	Paging
}

// A NewToken asks for a token.
type NewToken struct {
	Rights
	Why
}

// CreateTokenIn is the input of CreateToken.
type CreateTokenIn struct {
	Body NewToken
}

// A CreatedToken has the secret.
type CreatedToken struct {
	Token
	Secret string `json:"token"`
}

// RevokeIn is the input of RevokeToken.
type RevokeIn struct {
	ID   string `path:"id"`
	Body Why
}
