package api

// ViaHeader says what a request came through, for the audit log. It is the client's own word, and changes no right.
const ViaHeader = "Sickbay-Via"

// MCP is the one value of ViaHeader that is heeded, so that the header cannot put other words in the log.
const MCP = "MCP"
