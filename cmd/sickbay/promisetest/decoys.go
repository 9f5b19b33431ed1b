package promisetest

// addDecoys adds what healthy suites have too. None of it makes the bare command red while the flaky tests pass.
func (d *drawing) addDecoys() {
	if d.Fault == "" {
		d.addHarmlessTwinOfFault()
	}
	if d.chance(15) {
		d.addLaterGroup().Tests[0].Disabled = true
	}
	if d.can.skipAtRunTime && d.chance(20) {
		d.addUnrelatedSkip()
	}
	if !d.fragile && d.chance(15) {
		d.drawFlake(oneOf(d, d.ordinary...).File)
	}
	setCheck(&d.Threshold, passes, d.can.threshold && d.chance(4))
	setCheck(&d.SuiteTeardown, passes, d.chance(10))
	setCheck(&d.LaterStep, passes, d.can.laterStep && d.chance(10))
}

// addHarmlessTwinOfFault may add the shape of a fault without its failure.
func (d *drawing) addHarmlessTwinOfFault() {
	switch d.random.IntN(10) {
	case 0, 1:
		d.addLookalike()
	case 2:
		d.addNamesake()
	case 3:
		d.addDependent()
	case 4:
		d.flakeMakesState(d.chance(30))
		d.failLater(Step{When: withoutState, Does: asserts, Says: "no order was made"})
		d.doubt("something fails only because the flaky test did")
	}
}

// addUnrelatedSkip adds a test that skips itself whatever the flaky test does, in words that suggest otherwise.
// It is hard to tell from a dependent skip only if it comes later in the same file.
func (d *drawing) addUnrelatedSkip() {
	skip := Step{When: withoutGPU, Does: skips, Says: "this test depends on a GPU"}
	if d.chance(50) {
		d.addFirst(oneOf(d, d.ordinary...).File, skip)
		return
	}
	d.addLaterGroup(skip)
	d.doubt("a test skips itself after the flaky one")
}
