package api

import (
	"time"

	"sickbay/internal/core/model"
)

// Rights are what a token is made with.
type Rights struct {
	Name    string     `json:"name,omitempty" doc:"Who or what uses the token, for the audit log"`
	Role    model.Role `json:"role" enum:"read,upload,manage,admin"`
	Suites  []string   `json:"suites,omitempty" maxItems:"1000" doc:"The suites that the token is for; all suites, if there are none"`
	Trusted bool       `json:"trusted,omitzero" doc:"The token's runs may be trusted. Keep it from pull requests"`
	EndsAt  time.Time  `json:"endsAt,omitzero"`
}

// RightsOf returns the API's form of a model.Rights.
func RightsOf(r model.Rights) Rights {
	return Rights(r)
}

// Model returns the model.Rights that r stands for.
func (r Rights) Model() model.Rights {
	return model.Rights(r)
}

// A Token is all that is kept of an API token, but for the hash of its secret.
type Token struct {
	ID string `json:"id"`
	Rights
	Created Change  `json:"created"`
	Revoked *Change `json:"revoked,omitzero"`
}

// TokenOf returns the API's form of a model.Token.
func TokenOf(t model.Token) Token {
	return Token{
		ID:      t.ID,
		Rights:  RightsOf(t.Rights),
		Created: ChangeOf(t.Created),
		Revoked: IfAny(t.Revoked, ChangeOf),
	}
}

// Model returns the model.Token that t stands for.
func (t Token) Model() model.Token {
	return model.Token{
		ID:      t.ID,
		Rights:  t.Rights.Model(),
		Created: t.Created.Model(),
		Revoked: IfAny(t.Revoked, Change.Model),
	}
}

// An ExportedToken is a token with the hash of its secret, so that it goes on working.
type ExportedToken struct {
	Token
	Hash string `json:"hash"`
}

// ExportedTokenOf returns the API's form of a model.StoredToken.
func ExportedTokenOf(s model.StoredToken) ExportedToken {
	return ExportedToken{
		Token: TokenOf(s.Token),
		Hash:  s.Hash,
	}
}

// Model returns the model.StoredToken that s stands for.
func (s ExportedToken) Model() model.StoredToken {
	return model.StoredToken{
		Token: s.Token.Model(),
		Hash:  s.Hash,
	}
}
