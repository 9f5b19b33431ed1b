package rest

import (
	"cmp"
	"io"
	"reflect"

	"sickbay/internal/api"
	"sickbay/internal/core/health/backtest"
	"sickbay/internal/core/jsoncodec"
	"sickbay/internal/core/partfile"
	"sickbay/internal/core/shard"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json/jsontext"
)

// tokenScheme is what the OpenAPI document calls a bearer token.
const tokenScheme = "token"

// humaConfig returns how the API reads and writes JSON, and how it describes itself.
func humaConfig() huma.Config {
	config := huma.DefaultConfig("sickbay", "1")
	config.OpenAPIPath = api.Prefix + "/openapi"
	// huma's page of docs would load scripts from elsewhere.
	config.DocsPath = ""
	// These would serve each schema by itself, and add a link to it to every answer.
	config.SchemasPath = ""
	config.CreateHooks = nil

	json := huma.Format{Marshal: writeJSON, Unmarshal: jsoncodec.Unmarshal}
	config.Formats = map[string]huma.Format{"application/json": json, "json": json}

	config.Components.Schemas = huma.NewMapRegistry("#/components/schemas/", schemaName)
	// An import takes its lines as raw JSON, and each is an item of an export.
	config.Components.Schemas.RegisterTypeAlias(reflect.TypeFor[jsontext.Value](), reflect.TypeFor[api.Item]())

	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{tokenScheme: {Type: "http", Scheme: "bearer"}}
	config.Security = []map[string][]string{{tokenScheme: {}}}
	return config
}

func writeJSON(w io.Writer, value any) error {
	data, err := jsoncodec.Marshal(value)
	if err != nil {
		return err
	}
	_, err = w.Write(data)
	return err
}

// schemaNames has the types whose names in the OpenAPI document, which clients are generated from,
// are not their names in Go.
var schemaNames = map[reflect.Type]string{
	reflect.TypeFor[backtest.MonitorScore](): "Trial",
	reflect.TypeFor[partfile.RuleInForce]():  "Grant",
	reflect.TypeFor[shard.PlanFile]():        "Plan",
}

func schemaName(t reflect.Type, hint string) string {
	return cmp.Or(schemaNames[t], huma.DefaultSchemaNamer(t, hint))
}
