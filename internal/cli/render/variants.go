package render

import (
	"fmt"

	"sickbay/internal/api"
	"sickbay/internal/core/wording"
)

// PreviewOfVariants says in lines which variants a rule would cover, and how its tests fared in each.
func PreviewOfVariants(preview api.Preview) []string {
	var lines []string
	for _, v := range preview.Variants {
		verb := "leave out"
		if v.Covered {
			verb = "cover"
		}
		results := wording.Count(v.Results, "result", "results")
		const line = "it would %s the variant %q: %s, %d failed or flaky"
		lines = append(lines, fmt.Sprintf(line, verb, v.Variant, results, v.Failed))
	}
	for _, warning := range preview.Warnings {
		lines = append(lines, "warning: "+warning)
	}
	return lines
}
