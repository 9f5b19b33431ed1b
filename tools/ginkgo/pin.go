// Package shop pins the version of Ginkgo that the tests' projects use. They copy this module's go.mod and go.sum.
package shop

import _ "github.com/onsi/ginkgo/v2" // so that "go mod tidy" keeps it
