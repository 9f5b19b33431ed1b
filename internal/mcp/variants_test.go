package mcp_test

import (
	"testing"

	"sickbay/internal/core/model"
)

func TestARuleForSomeVariants(t *testing.T) {
	s := newSite(t)
	p := s.part("shop", flaky("lock", "", "timed out"))
	p.Origin.Variant = "windows"
	s.upload(p)
	a := s.agent(s.token(model.RoleManage))

	target := args{"test": "lock", "project": "*", "branch": "*", "variant": "win*"}
	a.call("preview_rule", target).says("untrusted.coveredVariants.0", "windows")

	target["reason"] = "It flakes there"
	a.call("create_rule", target).says("rule.untrusted.variant", "win*")
	if stored := s.rules()[0].Variant; stored != "win*" {
		t.Errorf("the stored rule is for the variants %q", stored)
	}
}
