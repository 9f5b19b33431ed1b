package api

// ListAudit is the operation that reads the audit log.
var ListAudit = op[ListAuditIn, Page[Event]]("list-audit", "GET /audit", "List changes, newest first")

// ListAuditIn is the input of ListAudit.
type ListAuditIn struct {
	Suite string `query:"suite" doc:"The suite whose changes to list. Without it, the changes to all suites and to tokens are listed"`
	Paging
}
