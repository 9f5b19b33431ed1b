package trx

import (
	"strings"

	"sickbay/internal/core/result"
	"sickbay/internal/report/scan"
	"sickbay/internal/report/xunit"
)

// A definition says which method a test ID stands for.
type definition struct {
	class, method string
	tags          []string
}

// readDefinitions reads the TestDefinitions element.
func (d *reader) readDefinitions() {
	for range d.xml.Children() {
		id := strings.ToLower(d.xml.Attr("id"))
		d.definitions[id] = d.readDefinition()
		d.xml.LimitCount(len(d.definitions))
	}
}

func (d *reader) readDefinition() (def definition) {
	x := d.xml
	for child := range x.Children() {
		switch child {
		case "TestMethod":
			def.class = scan.Clip(withoutAssembly(x.Attr("className")))
			def.method = scan.Clip(x.Attr("name"))
		case "TestCategory":
			for range x.Children() {
				def.tags = append(def.tags, result.Tag(x.Attr("TestCategory")))
				d.xml.LimitCount(len(def.tags))
			}
		case "Properties":
			for range x.Children() {
				def.tags = append(def.tags, xunit.Tag(d.readPair("Key", "Value")))
				d.xml.LimitCount(len(def.tags))
			}
		}
	}
	return def
}

// withoutAssembly drops what follows the class in "Shop.CartTests, Shop,
// Version=1.0". A comma among the arguments of a fixture stays.
func withoutAssembly(class string) string {
	if i := strings.IndexAny(class, ",(<["); i >= 0 && class[i] == ',' {
		return class[:i]
	}
	return class
}

// readPair returns the text of two children of the current element.
func (d *reader) readPair(first, second string) (a, b string) {
	for child := range d.xml.Children() {
		switch child {
		case first:
			a = d.xml.Text()
		case second:
			b = d.xml.Text()
		}
	}
	return a, b
}
