package api

// Operations on tokens.
var (
	CreateToken = op[CreateTokenIn, CreatedToken]("create-token", "POST /tokens", "Make a token, which is shown this once")
	ListTokens  = op[Paging, Page[Token]]("list-tokens", "GET /tokens", "List tokens")
	RevokeToken = op[RevokeIn, Token]("revoke-token", "POST /tokens/{id}/revocation", "End a token for good")
)

// CreateTokenIn is the input of CreateToken.
type CreateTokenIn struct {
	Body NewToken
}

// A NewToken asks for a token with some rights.
type NewToken struct {
	Rights
	Why
}

// A CreatedToken is a new token with its secret, which no other operation returns.
type CreatedToken struct {
	Token
	Secret string `json:"token"`
}

// RevokeIn is the input of RevokeToken.
type RevokeIn struct {
	ID   string `path:"id"`
	Body Why
}
