package result

// A Part is what one job did.
type Part struct {
	Report
	// ExitCode is the runner's, or nil where it is not known.
	ExitCode *int
	// Interrupted names the signal that ended the job early, if one did.
	Interrupted string
	// Proof says how well the job can show that a quarantined failure hid nothing.
	Proof Proof
	// Unproven says why it cannot, where Proof is NoProof.
	Unproven string
}

// A Proof is a way to show that a quarantined failure hid nothing else.
type Proof uint8

const (
	// NoProof lets no failure through.
	NoProof Proof = iota
	// ReportsAlone proves nothing, but uses all the evidence in reports and exit code.
	ReportsAlone
	// Muted means that the runner's own verdict left quarantined failures out.
	Muted
	// Confirmed means that all a quarantined failure could have hidden ran again, cleanly.
	Confirmed
)

func (p Proof) String() string {
	return [...]string{"none", "reports", "muted", "confirmed"}[p]
}
